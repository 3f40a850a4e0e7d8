import { z } from 'zod';
import { count, plural } from '../../base/words';
import { filterSql } from '../../query/empty-cells';
import { withoutRows } from '../../tables/rows';
import { datasetName, defineOperation } from '../definition/operation';

export const filterRows = defineOperation({
  id: 'filter-rows',
  title: 'Filter Rows',
  summary: 'Keep the rows where a formula is true.',
  settings: z.strictObject({ target: datasetName, formula: z.string() }),
  reads: ({ target, formula }) => ({ target: { dataset: target, formulas: [formula] } }),
  async run({ target, formula }, step) {
    const table = step.datasets.table(target);
    const [rows, unknown] = await step.settle(
      async (scope) => {
        const side = scope.side('target');
        const keep = await filterSql(scope, formula, side);
        const sql = `SELECT ${side.row}, (${keep} IS NULL)::INTEGER FROM ${side.from()} WHERE ${keep} IS NOT TRUE ORDER BY 1`;
        return (await scope.integers(sql)) as [Int32Array, Int32Array];
      },
      ([rows]) => rows,
    );
    const result = await withoutRows(step.files, table, rows);
    step.datasets.replace(target, result, { loses: 'rows' });
    const undecided = unknown.reduce((sum, flag) => sum + flag, 0);
    return {
      status: 'success',
      messages: [
        `Kept ${count(result.rowCount)} of ${plural(table.rowCount, 'row')} in ${target}; ${count(rows.length)} left out.`,
        ...(undecided
          ? [`${plural(undecided, 'row')} went because an empty cell made the formula neither true nor false.`]
          : []),
      ],
      counts: { rowsIn: table.rowCount, rowsOut: result.rowCount, filteredRows: rows.length },
    };
  },
});
