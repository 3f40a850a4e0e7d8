import { quoted } from '../base/words';
import type { DatasetSql } from '../query/dataset-sql';
import { amountFormula } from '../query/empty-cells';
import { valueNotes } from '../query/field-notes';
import { unitOf } from '../query/keys';
import { type AmountSql, checkCurrencyCount, type Measured } from '../query/measured';
import type { Scope } from '../query/scope';
import type { Dialect } from '../sql/dialect';
import { placesOfType } from '../sql/exact-numbers';
import { asFormula, fieldsInFormula } from '../sql/formula';
import { anyOf, literal } from '../sql/quoting';
import { formulaError } from '../sql/tokens';
import type { Step } from '../steps/step';
import { findField } from '../tables/table';
import { foldedSql } from '../values/folds';
import { scaled, Totals } from '../values/money';
import { cellKind } from '../values/spellings';
import { amountsInPass } from './amounts-in-pass';
import { converts } from './currency-field';
import { currencyOf, type Review } from './settings';

/** The engine adds up at most this many decimal places, as more could overflow. The rest are added in JavaScript. */
const SUMMED_PLACES = 18;

/** SQL that normalises a currency for totals: trimmed, in capitals, and with `€` as `EUR`. */
export const currencySql = (text: string, dialect: Dialect): string =>
  `replace(upper(${foldedSql(`coalesce(${text}, '')`, ['spaces'], dialect)}), '€', 'EUR')`;

function currencyIn(target: DatasetSql, settings: Review, formula: string): AmountSql['currency'] {
  const name = currencyOf(settings, target.firstCells);
  const read = converts(formula) ? [] : fieldsInFormula(formula, 'target', target.names);
  const units = read.flatMap((field) => {
    const operand = target.operand(target.field(field));
    const { notation } = operand.profile;
    if (notation?.kind !== 'number') return [];
    // Where all the units that a field shows are the same, cells that show none are in it too.
    if (notation.mixedUnits) return `nullif(${unitOf(operand)}, '')`;
    return notation.unit && notation.unit !== '%' ? literal(notation.unit) : [];
  });
  if (name === undefined) return units.length ? { sql: `coalesce(${units.join(', ')}, '')` } : undefined;
  const field = target.field(name);
  const { text } = target.operand(field);
  // If the currency field was guessed, it may in fact hold rates or amounts, so cells with a digit are ignored.
  const own = currencySql(settings.currency ? text : target.dialect.replace(text, '(?s).*[0-9].*', ''), target.dialect);
  return { sql: units.length ? `coalesce(nullif(${own}, ''), ${units.join(', ')}, '')` : own, field: field.name };
}

export async function amountSql(scope: Scope, settings: Review): Promise<AmountSql> {
  const [target, { amount = '' }] = [scope.side('target'), settings];
  const formula = asFormula(amount, target.names);
  const currency = currencyIn(target, settings, formula);
  const field = findField(target.table, amount.trim().replace(/^"(.*)"$/, '$1'));
  if (field) {
    // A field in several currencies, or with very long numbers, is read directly, as a formula could not total it.
    const { profile, value, longText } = target.operand(field);
    const { notation, codes, odd, type } = profile;
    const severalUnits = codes === 'mixed-units' && !odd?.count && notation?.kind === 'number' && !notation.marks;
    const own = severalUnits || (longText && type === 'number') ? target.notation(field) : undefined;
    if (own?.kind === 'number' && (own.style === 'dressed' || type === 'number'))
      return { sql: longText?.() ?? value(), places: own.places, currency };
  }
  const { sql, type } = await amountFormula(scope, formula, target);
  if (type === '"NULL"') return { sql: 'NULL::INTEGER', places: 0, currency };
  const places = type.endsWith('[]') ? undefined : placesOfType(type);
  if (places !== undefined) return { sql, places, field, currency };
  const example = field && target.firstCells.get(field.name)?.find((cell) => cell && cellKind(cell) !== 'number');
  const cause = /DOUBLE|FLOAT|REAL/.test(type)
    ? 'A division or a floating-point number is not exact, so it cannot be totalled. Round a division, as in round(Amount / Rate, 2), and cast a float to decimal(18, 2).'
    : `The amount must be a number${example ? `, which ${quoted(example)} is not` : ''}. If its field holds numbers, set the field’s type.`;
  throw formulaError(amount, { from: 0, to: amount.length }, cause);
}

async function sumUp(scope: Scope, { sql, places, currency }: AmountSql, where: string) {
  const text = `${sql}::VARCHAR`;
  const [summed, rest] =
    places > SUMMED_PLACES
      ? [
          `regexp_extract(${text}, '^[^.]*(?:\\.\\d{0,${SUMMED_PLACES}})?')::DECIMAL(38, ${SUMMED_PLACES})`,
          `regexp_extract(${text}, '\\.\\d{${SUMMED_PLACES}}(\\d+)', 1)`,
        ]
      : [`${sql}::DECIMAL(38, ${places})`, "''"];
  const negative = places > SUMMED_PLACES ? `starts_with(${text}, '-')` : '"#amount" < 0';
  const totals = new Totals();
  let empty = 0;
  for await (const batch of scope.batches(`SELECT currency, negative, rest, sum(amount)::VARCHAR, count(*)
FROM (SELECT ${currency?.sql ?? "''"} AS currency, ${summed} AS "#amount", ${negative} AS negative, ${rest} AS rest
  FROM ${scope.side('target').from()} WHERE ${where}) AS amounts(currency, amount, negative, rest)
GROUP BY ALL`)) {
    for (const [own, negative, rest, sum, rows] of batch as [string, boolean, string, string | null, number][]) {
      if (sum === null) empty += rows;
      else {
        const further = rest ? BigInt(rest.padEnd(places - SUMMED_PLACES, '0')) * BigInt(negative ? -rows : rows) : 0n;
        totals.add(own, scaled(sum, places) + further);
      }
    }
    checkCurrencyCount(totals, currency?.field);
  }
  return { totals, empty };
}

/** Totals the amounts of the rows that pass the SQL condition from `checked`. */
export async function measureAmounts(
  step: Step,
  settings: Review,
  checked: (scope: Scope) => Promise<string>,
): Promise<Measured> {
  step.job.report({ label: 'Totalling amounts' });
  const { totals, empty, places, currency, target, ...summed } = await step.settle(
    async (scope) => {
      const [amount, where] = [await amountSql(scope, settings), await checked(scope)];
      const sums = (await amountsInPass(scope, amount, where)) ?? {
        ...(await sumUp(scope, amount, where)),
        amountsOf: undefined,
      };
      return { ...amount, ...sums, target: scope.side('target') };
    },
    ({ totals, places }) => [places, ...totals.currencies.flatMap((each) => Object.values(totals.get(each) ?? {}))],
  );
  const read = [...new Set(fieldsInFormula(asFormula(settings.amount ?? '', target.names), 'target', target.names))];
  const notes: string[] = [];
  for (const name of read)
    notes.push(...(await valueNotes(step.files, target.table, name, target.profile(target.field(name)))));

  const amountsOf = async (rows: Int32Array) =>
    summed.amountsOf?.(rows) ??
    (await step.only({ target: rows })).settle(
      async (scope) => {
        const [side, own] = [scope.side('target'), await amountSql(scope, settings)];
        const [amounts, currencies]: [bigint[], string[]] = [[], []];
        const unknown = new Set<number>();
        const isLost = read.map((name) => {
          const { text, profile, value } = side.operand(side.field(name));
          const isOdd = profile.type !== 'text' && profile.odd ? ` OR ${value()} IS NULL` : '';
          return `(${text} IS NOT NULL AND (${own.sql} IS NULL${isOdd}))`;
        });
        const columns = [`${own.sql}::VARCHAR`, anyOf(isLost), own.currency?.sql ?? []].flat();
        for await (const batch of scope.batches(
          `SELECT ${columns.join(', ')} FROM ${side.from()} ORDER BY ${side.row}`,
        )) {
          for (const [text, lost, of] of batch as [string | null, boolean, string][]) {
            if (lost) unknown.add(amounts.length);
            amounts.push(scaled(text, own.places));
            if (currency) currencies.push(of);
          }
        }
        return { amounts, currencies: currency && currencies, unknown };
      },
      ({ amounts }) => amounts,
    );
  return { totals, places, empty, currency: currency && { field: currency.field }, notes, amountsOf };
}
