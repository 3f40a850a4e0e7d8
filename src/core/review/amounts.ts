import { valueNotes } from '../fields/notes';
import { cellKind } from '../fields/spellings';
import { foldedSql } from '../matching/folds';
import { unitOf } from '../matching/keys';
import { Refusal } from '../problem';
import { amountFormula } from '../runs/empty-cells';
import type { Scope } from '../runs/scope';
import type { Side } from '../runs/side';
import type { Step } from '../runs/step';
import type { Dialect } from '../sql/dialect';
import { placesOfType } from '../sql/exact-numbers';
import { asFormula, fieldsInFormula } from '../sql/formula';
import { anyOf, literal } from '../sql/quoting';
import { formulaError } from '../sql/tokens';
import { keptRows } from '../tables/rows';
import { findField } from '../tables/table';
import { count, quoted } from '../words';
import { converts } from './currency-field';
import { type Amounts, scaled, Totals } from './money';
import { currencyOf, type Review } from './settings';

const MOST_CURRENCIES = 200;
/** Sums of more places than this could outgrow the engine's decimals, so further places are added up here. */
const SUMMED_PLACES = 18;

export interface AmountSql {
  /** A decimal, or its text where no decimal can hold it. */
  sql: string;
  places: number;
  /** Where rows have currencies: SQL for a row's, which is `''` if it has none, and the field that says so, if one does. */
  currency?: { sql: string; field?: string };
}

/** SQL for a currency as totals name it. */
export const currencySql = (text: string, dialect: Dialect): string =>
  `replace(upper(${foldedSql(`coalesce(${text}, '')`, ['spaces'], dialect)}), '€', 'EUR')`;

function currencyIn(target: Side, settings: Review, formula: string): AmountSql['currency'] {
  const name = currencyOf(settings, target.firstCells);
  const read = converts(formula) ? [] : fieldsInFormula(formula, 'target', target.names);
  const units = read.flatMap((field) => {
    const operand = target.operand(target.field(field));
    const { reading } = operand.profile;
    if (reading?.kind !== 'number') return [];
    // Where all the units that a field shows are the same, cells that show none are in it too.
    if (reading.mixedUnits) return `nullif(${unitOf(operand)}, '')`;
    return reading.unit && reading.unit !== '%' ? literal(reading.unit) : [];
  });
  if (name === undefined) return units.length ? { sql: `coalesce(${units.join(', ')}, '')` } : undefined;
  const field = target.field(name);
  const { text } = target.operand(field);
  // A field that was only taken for the currency by its name may hold rates or amounts.
  const own = currencySql(settings.currency ? text : target.dialect.replace(text, '(?s).*[0-9].*', ''), target.dialect);
  return { sql: units.length ? `coalesce(nullif(${own}, ''), ${units.join(', ')}, '')` : own, field: field.name };
}

export async function amountSql(scope: Scope, settings: Review): Promise<AmountSql> {
  const [target, { amount = '' }] = [scope.side('target'), settings];
  const formula = asFormula(amount, target.names);
  const currency = currencyIn(target, settings, formula);
  const field = findField(target.table, amount.trim().replace(/^"(.*)"$/, '$1'));
  if (field) {
    // Two kinds of field are amounts on their own, though not in a formula: those in several currencies, and long ones.
    const { profile, value, longText } = target.operand(field);
    const { reading, codes, odd, type } = profile;
    const severalUnits = codes === 'mixed-units' && !odd?.count && reading?.kind === 'number' && !reading.marks;
    const own = severalUnits || (longText && type === 'number') ? target.reading(field) : undefined;
    if (own?.kind === 'number' && (own.style === 'dressed' || type === 'number'))
      return { sql: longText?.() ?? value(), places: own.places, currency };
  }
  const { sql, type } = await amountFormula(scope, formula, target);
  if (type === '"NULL"') return { sql: 'NULL::INTEGER', places: 0, currency };
  const places = type.endsWith('[]') ? undefined : placesOfType(type);
  if (places !== undefined) return { sql, places, currency };
  const example = field && target.firstCells.get(field.name)?.find((cell) => cell && cellKind(cell) !== 'number');
  const cause = /DOUBLE|FLOAT|REAL/.test(type)
    ? 'A division or a floating-point number is not exact, so it cannot be totalled. Round a division, as in round(Amount / Rate, 2), and cast a float to decimal(18, 2).'
    : `The amount must be a number${example ? `, which ${quoted(example)} is not` : ''}. If its field holds numbers, set the field’s type.`;
  throw formulaError(amount, { from: 0, to: amount.length }, cause);
}

export interface Measured {
  /** Of the rows checked. */
  totals: Totals;
  empty: number;
  places: number;
  /** Set where rows have currencies, with the field that holds them if it is not the amount's own. */
  currency?: { field?: string };
  notes: string[];
  /** `unknown` has the positions of rows with a cell that the amount could not take in, such as `tbc`. */
  amountsOf(rows: Int32Array): Promise<Amounts & { unknown?: Set<number> }>;
}

export function checkCurrencyCount({ size }: Totals, field = ''): void {
  if (size <= MOST_CURRENCIES) return;
  const message = `${quoted(field)} has over ${count(MOST_CURRENCIES)} values, so it does not hold currencies. Choose another field as the currency, or none.`;
  throw new Refusal('settings', message);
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

/** Totals the rows that `checked` lets through. */
export async function measureAmounts(
  step: Step,
  settings: Review,
  checked: (scope: Scope) => Promise<string>,
): Promise<Measured> {
  step.job.report({ label: 'Totalling amounts' });
  const whole = await step.only(
    { target: await keptRows(step.files, step.scope().side('target').table) },
    step.statements,
  );
  const { totals, empty, places, currency, target } = await whole.settle(
    async (scope) => {
      const amount = await amountSql(scope, settings);
      return { ...amount, ...(await sumUp(scope, amount, await checked(scope))), target: scope.side('target') };
    },
    ({ totals, places }) => [places, ...totals.currencies.flatMap((each) => Object.values(totals.get(each) ?? {}))],
  );
  const read = [...new Set(fieldsInFormula(asFormula(settings.amount ?? '', target.names), 'target', target.names))];
  const notes: string[] = [];
  for (const name of read)
    notes.push(...(await valueNotes(step.files, target.table, name, target.profile(target.field(name)))));

  const amountsOf = async (rows: Int32Array) =>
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
