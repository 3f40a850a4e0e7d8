import { Refusal } from '../base/problem';
import { quoted } from '../base/words';
import type { DatasetSql } from '../query/dataset-sql';
import { unitOf } from '../query/keys';
import type { Measured } from '../query/measured';
import type { Scope } from '../query/scope';
import type { Step } from '../steps/step';
import type { Cell } from '../tables/body';
import { keptRows, readRows } from '../tables/rows';
import { type Field, findField, only, requireField, type Table, userFields } from '../tables/table';
import { abs, scaled } from '../values/money';
import { currencySql } from './amounts';
import type { About } from './anomalies';
import { sameKey } from './same-key';
import { exceptionFields } from './settings';

export interface Exception {
  key: string;
  /** Such as `accepted by the controller until 2026-12-31: closed account`. */
  label: string;
  expired: boolean;
  expires?: string;
  upTo?: { amount: bigint; places: number };
  /** Empty where it names none. */
  currency: string;
}

/** The field in which exceptions name their currency. */
export const currencyField = (currency: Measured['currency']): string | undefined =>
  currency && (currency.field ?? 'Currency');

/**
 * Gives the exceptions' key fields the formats of the target's, since a few keys on their own can look like another
 * type. They are read as strictly as the target's: `0071` is 71 only if the user set the target's field to a number.
 */
function readLikeTarget(target: DatasetSql, name: string, exceptions: Table, { keyFields, compared }: About): Table {
  const like = new Map<Field, Partial<Field>>();
  for (const [at, key] of keyFields.entries()) {
    const field = target.field(key);
    const byValue = compared?.[at]?.compare !== 'text' && target.notation(field)?.format;
    like.set(requireField(exceptions, name, key), { declared: byValue || 'text', strict: !field.format });
  }
  return { ...exceptions, fields: exceptions.fields.map((field) => ({ ...field, ...like.get(field) })) };
}

/** Finds the field for an expiry or a limit, unless it is absent or empty. Refuses it if a cell is not of `kind`. */
function limitField(side: DatasetSql, name: string, kind: 'date' | 'number'): Field | undefined {
  const field = findField(side.table, name);
  if (!field) return undefined;
  const { filled, odd, type, codes, nulls } = side.profile(field);
  if (filled === 0) return undefined;
  // `#N/A` from a failed spreadsheet look-up reads as NULL, and must not be taken to mean that there is no limit.
  const isWhole = !odd?.count && !nulls.some((marker) => marker.includes('#'));
  if (isWhole && (type !== 'text' || codes === 'mixed-units') && side.notation(field)?.kind === kind) return field;
  const place = { dataset: side.dataset, field: field.name };
  const message = `In ${side.dataset}, ${quoted(field.name)} must hold ${kind === 'date' ? 'dates' : 'amounts'}, or be empty.`;
  throw new Refusal('data', message, { place });
}

/** SQL for each exception's last day, its limit and its currency, as text. */
function limitsSql(side: DatasetSql, names: ReturnType<typeof exceptionFields>, measured?: Measured): string[] {
  const [expires, upTo] = [limitField(side, names.expires, 'date'), limitField(side, names.upTo, 'number')];
  if (upTo && !measured) {
    const message = `${side.dataset} limits exceptions in ${quoted(upTo.name)}, but this check has no amount to hold against that. Give it an amount, or clear those limits.`;
    throw new Refusal('settings', message, { place: { dataset: side.dataset, field: upTo.name } });
  }
  const dates = expires && side.notation(expires);
  const isMonth = dates?.kind === 'date' && dates.days.every(({ parts }) => !parts.some((part) => part[0] === 'd'));
  const limit = upTo && side.operand(upTo);
  const currency = findField(side.table, currencyField(measured?.currency) ?? '');
  const named = currency ? currencySql(side.operand(currency).text, side.dialect) : "''";
  return [
    expires ? `strftime(${isMonth ? 'last_day' : ''}(${side.value(expires)}), '%Y-%m-%d')` : 'NULL::VARCHAR',
    limit ? (limit.longText?.() ?? `${limit.value()}::VARCHAR`) : 'NULL::VARCHAR',
    limit && measured?.currency ? `coalesce(nullif(${named}, ''), ${unitOf(limit)})` : named,
  ];
}

const LIMIT_NAME =
  /l[ií]mi|max|cap|ceiling|up.?to|amount|threshold|toleran|material|höchst|grenz|betrag|plafond|seuil|montant|soglia|drempel/i;

/**
 * Refuses extra fields that look as if they restrict an exception. They would be ignored, so the exception would accept
 * more than its author meant.
 */
function refuseFalseLimits(scope: Scope, others: string[], names: ReturnType<typeof exceptionFields>): void {
  const [target, side] = [scope.side('target'), scope.side('source')];
  for (const name of others.filter((other) => !side.isEmpty(other))) {
    const place = { dataset: side.dataset, field: name };
    if (findField(target.table, name)) {
      const message = `An exception holds for every row with its key, whatever ${quoted(name)} says in ${side.dataset}. Remove that field there, or make it part of the key. To limit the amount, call the field ${quoted(names.upTo)}.`;
      throw new Refusal('data', message, { place });
    }
    const { notation } = side.profile(side.field(name));
    const isLimit = notation?.kind === 'number' && LIMIT_NAME.test(name);
    const [holds, meaning, own] =
      notation?.kind === 'date' ? ['dates', 'last days', names.expires] : ['amounts', 'limits', names.upTo];
    if ((notation?.kind === 'date' || isLimit) && !findField(side.table, own)) {
      const message = `${side.dataset} has ${holds} in ${quoted(name)}, but no field ${quoted(own)}. If they are ${meaning}, give the field that name. If not, add an empty one.`;
      throw new Refusal('data', message, { place });
    }
  }
}

/** Matches exceptions to the rows in `leads` by key. Returns each row's exceptions, and those that match no row. */
export async function matchExceptions(
  parent: Step,
  name: string,
  found: About,
  leads: Int32Array,
  measured?: Measured,
) {
  const { keyFields } = found;
  const names = exceptionFields(keyFields);
  const [own, target] = [
    { name: found.dataset, table: found.table },
    { dataset: found.dataset, fields: keyFields, asks: 'few-rows' as const },
  ];
  const alone = parent.over([own]);
  await alone.load({ target });
  const table = readLikeTarget(alone.scope().side('target'), name, parent.datasets.table(name), found);
  const whole = parent.over([own, { name, table }]);
  const known = [...keyFields, ...Object.values(names), currencyField(measured?.currency) ?? []]
    .flat()
    .map((field) => findField(table, field));
  const others = userFields(table).flatMap((field) => (known.includes(field) ? [] : [field.name]));
  await whole.load({ target, source: { dataset: name, fields: keyFields, allFields: true } });
  refuseFalseLimits(whole.scope(), others, names);
  const matches = await (await whole.only({ target: leads })).settle(
    async (scope) => {
      const [rows, listed] = [scope.side('target'), scope.side('source')];
      const all = [];
      for await (const batch of scope.batches(`SELECT ${listed.row}, ${rows.row}, ${limitsSql(listed, names, measured).join(', ')}
FROM ${listed.from()} LEFT JOIN ${rows.from()} ON ${sameKey(found, rows, listed)} ORDER BY 1, 2`))
        all.push(...batch);
      return all as [row: number, lead: number | null, expires: Cell, upTo: Cell, currency: string][];
    },
    (all) => all,
  );

  const shown = only(
    table,
    [names.reason, names.by, ...keyFields].map((field) => requireField(table, name, field)),
  );
  const cellsOf = new Map(
    (await readRows(parent.files, shown, await keptRows(parent.files, table))).map((row) => [row.number, row]),
  );
  const byLead = new Map<number, Exception[]>();
  const unused: Exception[] = [];
  for (const [row, lead, expires, upTo, currency] of matches) {
    const { cells: [reason, by, ...key] = [], line } = cellsOf.get(row) ?? {};
    if (!reason?.trim() || !by?.trim())
      throw new Refusal(
        'data',
        `In ${name}, the exception on line ${line} needs ${quoted(names.reason)} and ${quoted(names.by)}.`,
      );
    const places = upTo?.split('.')[1]?.length ?? 0;
    const exception = {
      key: key.map((cell) => cell ?? 'NULL').join(' | '),
      label: `accepted by ${by}${expires ? ` until ${expires}` : ''}: ${reason}`,
      expires: expires ?? undefined,
      expired: !!expires && expires < parent.today,
      upTo: upTo === null ? undefined : { amount: abs(scaled(upTo, places)), places },
      currency,
    };
    if (lead === null) unused.push(exception);
    else byLead.set(lead, [...(byLead.get(lead) ?? []), exception]);
  }
  return { byLead, unused };
}
