import { z } from 'zod';
import { Refusal } from '../../base/problem';
import { findName, plural, quoted } from '../../base/words';
import { amountSql } from '../../findings/amounts';
import { amountSetting, currencyOf } from '../../findings/settings';
import { valueNotes } from '../../query/field-notes';
import { compareKeys } from '../../query/keys';
import type { AmountSql } from '../../query/measured';
import type { Scope } from '../../query/scope';
import { asFormula, fieldsInFormula } from '../../sql/formula';
import type { Column } from '../../steps/new-tables';
import { tableFrom } from '../../steps/new-tables';
import { datasetName, defineOperation } from '../definition/operation';
import { compareKeyFields, keyFields, keyName } from '../matching/key-fields';
import { nonBlank } from '../matching/matching-fields';

export const TOTAL_WORDS = {
  sum: 'Sum',
  count: 'Count',
  'distinct-count': 'Distinct count',
  least: 'Least',
  greatest: 'Greatest',
};

const total = z.strictObject({
  take: z.enum(['sum', 'count', 'distinct-count', 'least', 'greatest']),
  /** A field. A sum may also be of a formula, and a count of nothing counts rows. */
  of: z.string().optional(),
  as: z.string().optional(),
});
type Total = z.infer<typeof total>;

const settings = z.strictObject({
  target: datasetName,
  source: datasetName,
  /** The fields to group by. Without any, the summary has one row for the whole source. */
  by: keyFields.shape.keys,
  totals: z.array(total),
  currency: amountSetting.currency,
});
type Settings = z.infer<typeof settings>;

export const totalName = ({ take, of, as }: Total): string =>
  as?.trim() || (of?.trim() ? `${TOTAL_WORDS[take]} of ${of.trim()}` : take === 'count' ? 'Rows' : TOTAL_WORDS[take]);

/** The fields or formulas (`of`) of the totals of these kinds. */
const takenOf = ({ totals }: Settings, ...kinds: Total['take'][]) =>
  nonBlank(...totals.map(({ take, of }) => (kinds.includes(take) ? of : undefined)));

/** The most decimal places of a sum. With more, too few of a decimal's 38 digits are left for its whole part. */
const MOST_PLACES = 24;

/** An amount's SQL. Unless its currency is one of the keys, all rows must have the same. */
async function inOneCurrency(
  scope: Scope,
  { by = [], currency: chosen }: Settings,
  amount: string,
): Promise<AmountSql> {
  const found = await amountSql(scope, { amount, currency: chosen });
  const { sql, currency } = found;
  if (!currency || findName(by.map(keyName), currency.field ?? '') !== undefined) return found;
  const [currencies] = await scope.one<[number]>(
    `SELECT count(DISTINCT ${currency.sql}) FROM ${scope.side('target').from()} WHERE ${sql} IS NOT NULL`,
  );
  if (currencies < 2) return found;
  const remedy = currency.field
    ? `Summarise by ${quoted(currency.field)} too, or set the currency to none if the amounts are all in one.`
    : 'Give each currency a dataset of its own with Filter Rows.';
  throw new Refusal(
    'data',
    `${quoted(amount)} is in ${currencies} currencies, which cannot be added up or compared. ${remedy}`,
  );
}

async function sumColumn(scope: Scope, all: Settings, name: string, amount: string): Promise<Column> {
  const side = scope.side('target');
  const { sql, places, currency } = await inOneCurrency(scope, all, amount);
  if (places > MOST_PLACES)
    throw new Refusal(
      'data',
      `${quoted(amount)} has up to ${places} decimal places, and a sum holds ${MOST_PLACES}. Round it, as in round(${amount}, 2).`,
    );
  const type = `DECIMAL(38,${places})`;
  const like = fieldsInFormula(asFormula(amount, side.names), 'target', side.names).map((field) => ({
    side,
    field: side.field(field),
  }));
  // If the currency is written in the amount's cells, it is written after the sum too, so that it is not lost.
  const unit = currency && !currency.field ? `max(${currency.sql})` : undefined;
  return { name, value: { sql: `sum((${sql})::${type})`, type }, like, unit };
}

async function totalColumn(scope: Scope, all: Settings, wanted: Total): Promise<Column> {
  const [side, name, { take, of }] = [scope.side('target'), totalName(wanted), wanted];
  const counted = (sql: string) => ({ name, value: { sql: `count(${sql})`, type: 'BIGINT' } });
  if (!of?.trim() && take === 'count') return counted('*');
  if (!of?.trim()) throw new Refusal('settings', `Choose the field for ${quoted(TOTAL_WORDS[take])}.`);
  if (take === 'sum') return sumColumn(scope, all, name, of);
  const field = side.field(of);
  const operand = side.operand(field);
  if (take === 'count') return counted(operand.text);
  const { notation, codes } = operand.profile;
  if (take === 'distinct-count') {
    const compare = codes === 'decimal-places' && side.takesOther(field, 'codes') ? 'number' : undefined;
    return counted(`DISTINCT ${compareKeys(operand, operand, { compare }).target}`);
  }
  if (notation?.kind === 'number' && (notation.mixedUnits || (notation.places > 0 && side.hasValues(field))))
    await inOneCurrency(scope, all, of);
  const order = (await scope.fieldOrder([field], side, true)).map(
    ({ sql }) => `${sql} ${take === 'least' ? 'ASC' : 'DESC'} NULLS LAST`,
  );
  return { name, cell: `first(${operand.text} ORDER BY ${order.join(', ')}, ${side.row})`, of: { side, field } };
}

export const summarise = defineOperation({
  id: 'summarise',
  title: 'Summarise',
  summary: 'Make a dataset with a row for each key: sums, counts, least and greatest.',
  settings,
  reads: (all) => ({
    target: {
      dataset: all.source,
      fields: nonBlank(
        ...(all.by ?? []).map(keyName),
        all.currency || undefined,
        ...takenOf(all, 'count', 'distinct-count', 'least', 'greatest'),
      ),
      fieldsOrFormulas: takenOf(all, 'sum', 'least', 'greatest'),
      ifPresent: (firstCells) =>
        takenOf(all, 'sum', 'least', 'greatest').flatMap(
          (amount) => currencyOf({ amount, currency: all.currency }, firstCells) ?? [],
        ),
    },
  }),
  adds: ({ target, by = [], totals }) => [
    { dataset: target.trim(), fields: [...by.map(keyName), ...totals.map(totalName)] },
  ],

  async run(all, step) {
    const { source, by = [], totals } = all;
    const target = all.target.trim();
    if (!target) throw new Refusal('settings', 'Give the summary a name.');
    if (by.length + totals.length === 0)
      throw new Refusal('settings', 'Choose a field to summarise by, or add a total.');
    const summary = await tableFrom(step, target, async (scope) => {
      const side = scope.side('target');
      const keys = by.length ? compareKeyFields(side, { target: source, keys: by }) : [];
      const columns: Column[] = keys.map(({ field, operands: [{ text }] }) => ({
        name: field.name,
        cell: `arg_min(${text}, ${side.row})`,
        of: { side, field },
      }));
      for (const each of totals) columns.push(await totalColumn(scope, all, each));
      const groups = `GROUP BY ${keys.map((key) => key.target).join(', ') || '()'}`;
      return { columns, from: `FROM ${side.from()} ${groups}`, place: `min(${side.row})` };
    });
    const side = step.scope().side('target');
    const notes: string[] = [];
    for (const field of side.formulaFields)
      notes.push(...(await valueNotes(step.files, side.table, field.name, side.profile(field))));
    step.datasets.replace(target, summary, { loses: 'rows' });
    return {
      status: 'success',
      messages: [
        `Summarised ${plural(side.table.rowCount, 'row')} of ${source} in ${plural(summary.rowCount, 'row')} of ${target}.`,
        ...notes,
      ],
      counts: { rowsIn: side.table.rowCount, rowsOut: summary.rowCount },
    };
  },
});
