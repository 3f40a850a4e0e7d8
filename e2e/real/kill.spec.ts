import { pointsWithin } from '../../test/seeded';
import { expect, test } from '../cockpit';
import { invoices } from '../samples';
import { EXPOSE_WORKER } from '../worker-calls';

const DTP = `format: 1
name: Close
operations:
  - { operation: delete-multiple-keys, target: A, keys: [Customer], sort: Invoice }
  - { operation: calculate-field, target: B, field: Twice, formula: Amount * 2 }
`;

test.describe.configure({ mode: 'parallel' });

for (const victim of ['page', 'worker']) {
  test(`killing the ${victim} at 50 points leaves the workspace wholly before or wholly after the run`, async ({
    cockpit,
    context,
  }) => {
    test.setTimeout(900_000);
    await cockpit.drop({ 'A.csv': invoices(3000), 'B.csv': invoices(3000), 'close.yaml': DTP });
    await expect(cockpit.button('Run Close')).toBeVisible();
    await cockpit.page.close();
    await context.addInitScript(EXPOSE_WORKER);

    async function open() {
      const page = await context.newPage();
      await page.goto('/');
      await expect(page.getByRole('button', { name: 'Run Close' })).toBeVisible();
      const state = await page.evaluate(async () => {
        const { datasets, dtps, runs } = await ask('overview', {});
        const lastRow = async (dataset) =>
          (await ask('page', { view: { table: { dataset } }, from: 0, to: 1e9 })).rows.at(-1);
        // The preview starts the engine, so that the kill falls within the run.
        await ask('preview', dtps[0]);
        const report = runs.length ? await ask('report', { audit: runs.length, format: 'csv' }) : { file: 'none' };
        return {
          id: dtps[0].id,
          runs: runs.length,
          versions: datasets.map(({ versions }) => versions.length),
          widths: [(await lastRow('A')).length, (await lastRow('B')).length],
          report: !!report.file,
        };
      });
      expect(state).toMatchObject({
        versions: [state.runs + 1, state.runs + 1],
        widths: [6, state.runs ? 7 : 6],
        report: true,
      });
      return { page, ...state };
    }

    let { page, id, runs } = await open();
    const span = await page.evaluate(
      (dtp, since = performance.now()) => ask('run', { dtp }).then(() => performance.now() - since),
      id,
    );
    runs++;
    const outcomes = new Set();
    for (const delay of pointsWithin(span * 1.5, 50, 11)) {
      await page.evaluate(
        async ([dtp, wait, terminate]) => {
          ask('run', { dtp });
          await new Promise((due) => setTimeout(due, wait));
          if (terminate) window.backend.terminate();
        },
        [id, delay, victim === 'worker'],
      );
      await page.close();
      const before = runs;
      ({ page, runs } = await open());
      outcomes.add(runs - before);
    }
    expect([...outcomes].sort()).toEqual([0, 1]);
  });
}
