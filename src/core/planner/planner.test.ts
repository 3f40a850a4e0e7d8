import { expect, test } from 'vitest';
import { tieout } from '../../../test/support';
import { Datasets } from '../steps/datasets';
import { emptyKeyRegistry } from '../steps/key-registry';
import { Step } from '../steps/step';
import { newestOf } from '../workspace/manifest';
import { countRows, findRows } from './row-questions';

const { add, session } = tieout();

test.each([undefined, 'row-by-row', 'few-rows', { repeatsOf: 'all' }])(
  'with asks %j, SQL and the planner see every row',
  async (asks) => {
    const name = await add('Fees', 'Fee\n5\n5\n7\n5\n');
    const { workspace } = session.backend;
    const tables = new Map([[name, newestOf(await workspace.manifest(), name).table]]);
    const job = { signal: new AbortController().signal, report() {} };
    const step = new Step({
      services: workspace.services,
      datasets: new Datasets(tables, 0, emptyKeyRegistry()),
      parameters: new Map(),
      job,
    });
    await step.load({ target: { dataset: name, allFields: true, asks } });
    const scope = step.scope();
    const target = scope.side('target');
    const fee = target.value(target.field('Fee'));

    expect(await countRows(scope, target, { where: `${fee} = 5` })).toBe(3);
    expect([...(await findRows(scope, target, { where: `${fee} = 5`, key: [fee] })).rows]).toEqual([0, 1, 3]);
    expect(await scope.one(`SELECT sum(${fee})::INTEGER FROM ${target.from()}`)).toEqual([22]);
  },
);
