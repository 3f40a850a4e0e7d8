import { expect, test } from './cockpit';

const LONG = 'Konzernweite Hauptbuchkontenabstimmung der Tochtergesellschaften im Geschäftsjahr 2026 (endgültig)';
const FIELDS = ['勘定科目コード', 'رقم الحساب', LONG, ...Array.from({ length: 197 }, (_, n) => `Поле ${n}`)];
const table = (fields, rows, key) =>
  [
    fields.join(';'),
    ...Array.from({ length: rows }, (_, row) =>
      [key(row), `حساب ${row % 9}`, `${LONG}.`, ...fields.slice(3).map((_, n) => n * row)].join(';'),
    ),
  ].join('\n');

for (const width of [1024, 1920]) {
  test(`empty and crowded screens fit ${width} px and pass axe`, async ({ cockpit }) => {
    const { page, click, link } = cockpit;
    await page.setViewportSize({ width, height: width === 1024 ? 720 : 1080 });
    const look = async (name) => {
      await cockpit.look(`${width}-${name}`);
      const spilling = await page.evaluate(() =>
        [
          ...document.querySelectorAll(
            'html, .screen, .screen-head, .screen-body, .editor > *, .sidebar, [role=dialog]',
          ),
        ]
          .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth + 1)
          .map(({ className, ariaLabel }) => className || ariaLabel),
      );
      expect.soft(spilling, name).toEqual([]);
    };
    for (const screen of ['Missing references', 'Tests']) {
      await link(screen);
      await look(`empty-${screen}`);
    }

    await link('Cockpit');
    await cockpit.drop({
      [`${LONG}.csv`]: table(FIELDS, 60, (row) => `科目-${row % 50}${row % 7 ? '' : ' '}`),
      [`勘定科目表 ${LONG}.csv`]: table(FIELDS.slice(0, 3), 40, (row) => `科目-${row}`),
    });
    await expect(page.getByRole('region', { name: 'Suggested checks' })).toContainText('match');
    await look('added');
    await click('Check Missing Keys');
    await expect(page.getByRole('region', { name: 'Possible checks' })).toContainText('match');
    await look('candidates');
    await cockpit.pick('against');
    await expect(cockpit.preview).toBeVisible();
    await page.getByRole('combobox', { name: 'Target field 1' }).waitFor();
    await look('editor');
    await click('Run');
    await expect(page.getByRole('region', { name: 'Why they are missing' })).toBeVisible();
    await look('run');
    await link(/^Konzern.* 60$/);
    await expect(page.getByRole('grid')).toBeVisible();
    await look('dataset');
    await click('Delete Multiple Keys');
    await expect(cockpit.preview).toBeVisible();
    await page.getByRole('checkbox', { name: FIELDS[0] }).check();
    await expect(cockpit.preview).toContainText('Would delete');
    await look('duplicates');
    await click('Run');
    await expect(cockpit.verdict).toBeVisible();
    await look('deleted');
    await link('Cockpit');
    await look('cockpit');
  });
}
