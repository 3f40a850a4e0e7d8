import { z } from 'zod';
import { converter, showsConvention } from '../fields/conversion';
import { ISO_DAY } from '../fields/day-spellings';
import type { ValueReading } from '../fields/profile';
import { formulaOperand } from '../matching/keys';
import { Refusal } from '../problem';
import { plainNumber } from '../reading/plain-number';
import type { Scope } from '../runs/scope';
import { fieldsInFormula } from '../sql/formula';
import { withFields } from '../tables/added-fields';
import { type Cell, fieldNames, findField } from '../tables/table';
import { plural, quoted } from '../words';
import { datasetName, defineOperation } from './operation';

/** The query for the new cells, and how to write them: like the field that they replace or were worked out from. */
async function plan(scope: Scope, name: string, formula: string) {
  const side = scope.side('target');
  const typed = await scope.formula(formula, side);
  const { reading } = formulaOperand(formula, typed).profile;
  const own: ValueReading | undefined = reading?.kind === 'date' ? { ...reading, days: [ISO_DAY] } : reading;
  const models = [findField(side.table, name) ?? [], side.formulaFields].flat().map((field) => side.profile(field));
  const model = models.find(
    (other) => !other.rival && other.reading && other.reading.kind === own?.kind && showsConvention(other.reading),
  )?.reading;
  const value = typed.type === 'DOUBLE' ? `if(isfinite(${typed.sql}), ${typed.sql}, NULL)` : `${typed.sql}::VARCHAR`;
  const from = `FROM ${side.from()}`;
  return {
    declared: (model ?? own)?.format,
    convert: converter(own, model),
    fingerprint: () => scope.one(`SELECT sum(hash(${side.row}, ${value}))::VARCHAR ${from}`),
    rows: () => scope.batches(`SELECT ${side.row}, ${value} ${from} ORDER BY 1`),
  };
}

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
    const { declared, convert, rows } = await step.settle(
      async (scope) => {
        const planned = await plan(scope, name, formula);
        return { ...planned, outcome: await planned.fingerprint() };
      },
      ({ outcome }) => outcome,
    );
    let empty = 0;
    const result = await withFields(step.files, table, [{ name, declared }], async (writer) => {
      for await (const batch of rows()) {
        for (const [row, value] of batch) {
          // A double's last two digits are noise from division.
          const text = typeof value === 'number' ? plainNumber(Number(value.toPrecision(15))) : (value as Cell);
          if (!text) empty++;
          writer.skipTo(row as number);
          writer.add(0, 0, [text && convert ? convert(text) : text]);
        }
        step.job.report({ label: `Writing ${name}`, fraction: writer.rowCount / table.bodies[0].rowCount });
        await writer.flush();
      }
    });
    step.datasets.replace(target, result, {
      spoils:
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
