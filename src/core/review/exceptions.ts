import { compareKeys } from '../matching/keys';
import type { ComparedPair } from '../matching/matching-fields';
import { Refusal } from '../problem';
import type { About } from '../runs/anomalies';
import type { Scope } from '../runs/scope';
import type { Step } from '../runs/step';
import { allOf, literal } from '../sql/quoting';
import { keptRows, readRows } from '../tables/rows';
import { type Field, findField, only, requireField, type Table, userFields } from '../tables/table';
import { list, plural, quoted } from '../words';
import { exceptionFields } from './settings';

/** A part of a key, and how the operation compared it. */
export type KeyPart = { field: Field } & Pick<ComparedPair, 'as' | 'ignored'>;

export interface Exception {
  key: string;
  /** Such as `accepted by the controller until 2026-12-31: closed account`. */
  label: string;
  expired: boolean;
  expires?: string;
  used?: boolean;
}

/** A few keys on their own can look like another type, so they are read as the target's are. */
function readLikeTarget(scope: Scope, name: string, exceptions: Table, parts: KeyPart[]): Table {
  const target = scope.side('target');
  const formats = new Map(
    parts.map(
      ({ field, as }) =>
        [
          requireField(exceptions, name, field.name),
          (as !== 'text' && target.reading(target.field(field.name))?.format) || 'text',
        ] as const,
    ),
  );
  return {
    ...exceptions,
    fields: exceptions.fields.map((field) => ({ ...field, declared: formats.get(field) ?? field.declared })),
  };
}

/** Each exception's last day as 20261231, or 0 if it has none. */
function lastDaySql(scope: Scope, expires: string): string {
  const side = scope.side('source');
  const field = findField(side.table, expires);
  if (!field || side.isEmpty(field.name)) return '0';
  if (side.profile(field).odd || !side.hasValues(field) || side.reading(field)?.kind !== 'date')
    throw new Refusal('data', `In ${side.dataset}, ${quoted(field.name)} must hold dates, or be empty.`);
  return `coalesce(strftime(${side.value(field)}, ${literal('%Y%m%d')})::INTEGER, 0)`;
}

/** A further field may look like a limit on an exception, which would then cover more than its writer meant. */
function refuseFalseLimits(scope: Scope, others: string[], expires: string): void {
  const [target, side] = [scope.side('target'), scope.side('source')];
  for (const name of others.filter((other) => !side.isEmpty(other))) {
    const place = { dataset: side.dataset, field: name };
    if (findField(target.table, name)) {
      const message = `An exception holds for every row with its key, whatever ${quoted(name)} says in ${side.dataset}. Remove that field there, or make it part of the key.`;
      throw new Refusal('data', message, { place });
    }
    if (side.profile(side.field(name)).reading?.kind === 'date' && !findField(side.table, expires)) {
      const message = `${side.dataset} has dates in ${quoted(name)}, but no field ${quoted(expires)}. If they are last days, give the field that name. If not, add an empty one.`;
      throw new Refusal('data', message, { place });
    }
  }
}

/** The exception for each of the given rows that has one, and what the audit should say of the others. */
export async function matchExceptions(
  parent: Step,
  name: string,
  found: Pick<About, 'dataset' | 'table'>,
  parts: KeyPart[],
  leads: Int32Array,
) {
  const keyNames = parts.map(({ field }) => field.name);
  const names = exceptionFields(keyNames);
  const [own, target] = [
    { name: found.dataset, table: found.table },
    { dataset: found.dataset, fields: keyNames, rows: 'later' as const },
  ];
  const alone = parent.over([own]);
  await alone.load({ target });
  const table = readLikeTarget(alone.scope(), name, parent.datasets.table(name), parts);
  const whole = parent.over([own, { name, table }]);
  const known = [...keyNames, ...Object.values(names)].map((field) => findField(table, field));
  const others = userFields(table).flatMap((field) => (known.includes(field) ? [] : [field.name]));
  await whole.load({ target, source: { dataset: name, fields: keyNames, ifPresent: [names.expires, ...others] } });
  refuseFalseLimits(whole.scope(), others, names.expires);
  const step = await whole.only({ target: leads });
  const [rows = [], matched = [], lastDays = []] = await step.settle(
    async (scope) => {
      const [own, listed] = [scope.side('target'), scope.side('source')];
      const same = parts.map(({ field, as, ignored }) => {
        const operands = [own.operand(own.field(field.name)), listed.operand(listed.field(field.name))] as const;
        const pair = compareKeys(...operands, { compare: as, ignore: [...ignored] });
        return `${pair.target} IS NOT DISTINCT FROM ${pair.source}`;
      });
      return scope.integers(`SELECT ${listed.row}, coalesce(${own.row}, -1), ${lastDaySql(scope, names.expires)}
FROM ${listed.from()} LEFT JOIN ${own.from()} ON ${allOf(same)} ORDER BY 1, 2`);
    },
    (columns) => columns,
  );

  const shown = only(
    table,
    [names.reason, names.by, ...keyNames].map((field) => requireField(table, name, field)),
  );
  const cellsOf = new Map(
    (await readRows(step.files, shown, await keptRows(step.files, table))).map((row) => [row.number, row]),
  );
  const exceptions = new Map<number, Exception>();
  const byLead = new Map<number, Exception>();
  for (const [at, row] of rows.entries()) {
    const { cells: [reason, by, ...key] = [], line } = cellsOf.get(row) ?? {};
    if (!reason?.trim() || !by?.trim())
      throw new Refusal(
        'data',
        `In ${name}, the exception on line ${line} needs ${quoted(names.reason)} and ${quoted(names.by)}.`,
      );
    const expires = lastDays[at] ? String(lastDays[at]).replace(/(\d\d)(\d\d)$/, '-$1-$2') : undefined;
    const exception = exceptions.get(row) ?? {
      key: key.map((cell) => cell ?? 'NULL').join(' | '),
      label: `accepted by ${by}${expires ? ` until ${expires}` : ''}: ${reason}`,
      expires,
      expired: !!expires && expires < parent.today,
    };
    exceptions.set(row, exception);
    const lead = matched[at] as number;
    exception.used ||= lead >= 0;
    if (lead >= 0 && (!exception.expired || !byLead.has(lead))) byLead.set(lead, exception);
  }

  const expired = [...new Set(byLead.values())].filter((exception) => exception.expired);
  const unused = [...exceptions.values()].filter(({ used }) => !used);
  const keys = (of: Exception[]) =>
    list(
      of.slice(0, 8).map(({ key }) => quoted(key)),
      8,
      of.length,
    );
  const notes = [
    expired.length
      ? `As of ${parent.today}, ${plural(expired.length, 'exception has', 'exceptions have')} expired: ${keys(expired)}.`
      : [],
    unused.length
      ? `${plural(unused.length, 'exception')} in ${name} ${unused.length === 1 ? 'was' : 'were'} not needed: ${keys(unused)}.`
      : [],
  ].flat();
  return { byLead, notes, counts: { expiredExceptions: expired.length, unusedExceptions: unused.length } };
}
