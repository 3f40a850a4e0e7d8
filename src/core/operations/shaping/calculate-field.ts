import { z } from 'zod';
import { Refusal } from '../../base/problem';
import { plural, quoted } from '../../base/words';
import { fieldsInFormula } from '../../sql/formula';
import { addFields } from '../../steps/new-tables';
import { fieldNames, findField } from '../../tables/table';
import { datasetName, defineOperation } from '../definition/operation';

export const calculateField = defineOperation({
  id: 'calculate-field',
  title: 'Calculate Field',
  summary: 'Add or replace a field by a formula.',
  settings: z.strictObject({ target: datasetName, field: z.string(), formula: z.string() }),
  reads: ({ target, field, formula }) => ({
    target: { dataset: target, formulas: [formula], ifPresent: () => [field] },
  }),
  adds: ({ target, field }) => [{ dataset: target, fields: [field.trim()] }],
  async run({ target, field, formula }, step) {
    const name = field.trim();
    const table = step.datasets.table(target);
    const replaced = findField(table, name);
    if (!name) throw new Refusal('settings', 'Give the calculated field a name.');
    if (replaced?.role)
      throw new Refusal('settings', `${quoted(name)} holds surrogate keys, which never change. Choose another name.`);
    const { table: result, emptyCells: empty } = await addFields(step, async (scope, side) => {
      const like = [replaced ?? [], side.formulaFields].flat().map((model) => ({ side, field: model }));
      return [{ name, value: await scope.formula(formula, side), like }];
    });
    step.datasets.replace(target, result, {
      loses:
        replaced && fieldsInFormula(formula, 'target', fieldNames(table)).includes(replaced.name)
          ? 'values'
          : undefined,
    });
    return {
      status: 'success',
      messages: [
        `${replaced ? 'Replaced' : 'Added'} ${quoted(name)} in ${plural(table.rowCount, 'row')} of ${target}.`,
        ...(empty ? [`It is empty in ${plural(empty, 'row')}.`] : []),
      ],
      counts: { rowsIn: table.rowCount, rowsOut: table.rowCount },
    };
  },
});
