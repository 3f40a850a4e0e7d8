import { expect, test } from './cockpit';

/** Tabs until the control has the focus, then presses a key on it. */
async function use(page, role, name, key = 'Enter') {
  const control = page.getByRole(role, { name, exact: typeof name === 'string' }).last();
  await expect(control).toBeEnabled();
  for (let tabs = 0; !(await control.evaluate((element) => element === document.activeElement)); tabs++) {
    expect(tabs, `Tab never reached ${name}`).toBeLessThan(120);
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press(key);
}

test('the five short paths work by keyboard alone', async ({ cockpit }) => {
  const { page, verdict, preview, write, download } = cockpit;
  const press = (name) => use(page, 'button', name);
  const give = async (button, files) => {
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press(button)]);
    await chooser.setFiles(write(files));
  };

  await press(/^A clean check/);
  await expect(preview).toContainText('Nothing is missing');

  await use(page, 'link', 'Cockpit');
  await give('Choose files', {
    'orders.csv': 'Order,Customer\n1,A\n2,B\n2,C\n3,A\n',
    'customers.csv': 'Customer,Town\nA,x\nB,y\n',
  });
  await expect(page.getByRole('table', { name: 'First rows of customers' })).toBeVisible();
  await press('Check Missing Keys');
  await press('Run');
  await expect(verdict).toContainText('1 of 4 rows in orders');
  expect((await download(() => press('Download report'))).text).toContain('2,C');

  await use(page, 'link', /^orders \d/);
  await press('Delete Multiple Keys');
  await use(page, 'checkbox', 'Order', 'Space');
  await use(page, 'textbox', /criterion/i, 'End');
  await page.keyboard.type('Customer desc');
  await page.keyboard.press('Escape');
  await expect(preview).toContainText('Would delete 1 of 4 rows');
  await press('Run');
  expect((await download(() => press('Download result'))).text).toBe('Order,Customer\n1,A\n2,C\n3,A\n');

  await press('Undo');
  await expect(page.getByText('This run was undone')).toBeVisible();

  await use(page, 'link', 'Cockpit');
  await give('New files for orders against customers', { 'orders 2.csv': 'Customer,Order\nA,4\nB,5\n' });
  await expect(page.getByRole('dialog')).toContainText('2 rows, against 4 before');
  await press('Run');
  await expect(verdict).toContainText('Nothing is missing: 2 rows');
});
