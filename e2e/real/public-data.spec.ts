import { basename } from 'node:path';
import { MISSING, REPEATS } from '../../test/real/answers';
import { expect, test } from '../cockpit';

const n = (number) => number.toLocaleString('en-US');
const stem = (path) => basename(path).split('.')[0];

for (const { target, source, pair, rows, distinct, keys } of MISSING) {
  test(`${stem(target)} against ${stem(source)}`, async ({ cockpit }) => {
    const { page, click } = cockpit;
    await cockpit.drop([target, source]);
    await expect(page.getByRole('table', { name: `First rows of ${stem(source)}` })).toBeVisible();
    await cockpit.link(stem(target));
    await click('Check Missing Keys');
    // `origin` refers to airports too, and the other two would as well be checked the other way.
    if (['dest', 'id', 'customerID'].includes(pair[0]))
      await cockpit.pick(new RegExp(`^${stem(target)} against.*${pair[0]}`));
    await expect(cockpit.preview).toBeVisible();
    await expect(page.getByRole('combobox', { name: 'Target field 1' })).toHaveValue(pair[0]);
    await expect(page.getByRole('combobox', { name: 'Source field 1' })).toHaveValue(pair[1]);
    await click('Run');
    await expect(cockpit.verdict).toHaveText(new RegExp(`^${n(rows)} of .* \\(${distinct} distinct keys?\\)`));
    await cockpit.tab('Missing keys');
    for (const [at, [key, count]] of keys.entries()) {
      await expect(
        page
          .getByRole('grid')
          .last()
          .getByRole('row')
          .nth(at + 1),
      ).toHaveText(new RegExp(`^${n(count)}\\D.*${key ?? 'NULL'}`));
    }
  });
}

for (const { target, keys, sort, repeated, stay, result } of REPEATS) {
  test(`repeats of ${stem(target)} by ${keys}`, async ({ cockpit }) => {
    await cockpit.drop([target]);
    await cockpit.click('Delete Multiple Keys');
    for (const name of keys) await cockpit.page.getByRole('checkbox', { name, exact: true }).check();
    if (sort) await cockpit.type('Sort criterion as SQL', `${sort} `);
    await cockpit.click('Run');
    await expect(cockpit.verdict).toHaveText(
      new RegExp(`\\(${repeated ? n(repeated) : '.*'} repeated keys?\\); ${n(stay)} stay`),
      { timeout: 60_000 },
    );
    if (result) expect((await cockpit.download('Download result')).text).toBe(result);
  });
}
