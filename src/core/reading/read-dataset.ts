import { converter, isSettled, showsConvention } from '../fields/conversion';
import { formatLabel } from '../fields/formats';
import type { Profile, ValueReading } from '../fields/profile';
import type { Profiler } from '../fields/profiler';
import type { Job } from '../job';
import { Refusal } from '../problem';
import type { Services } from '../services';
import type { Files } from '../store';
import { type Layer, type NewField, stackTables } from '../tables/stack';
import { type Field, fieldNames, findField, type Table } from '../tables/table';
import { freeName, list, looseName, quoted } from '../words';
import type { Account } from './account';
import type { Upload } from './read-file';
import { layoutChoices, mergeReadings, ownReadings, type Reading, withMeaning } from './settings';

interface Member {
  table: Table;
  account: Account;
}

function checkSameFields(first: Member, other: Member): void {
  const absent = (from: Member, within: Member) =>
    fieldNames(from.table).filter((name) => !findField(within.table, name));
  const [lacks, adds] = [absent(first, other), absent(other, first)];
  if (lacks.length + adds.length === 0) return;
  const differences = [
    lacks.length ? `lacks ${list(lacks.map(quoted))}` : [],
    adds.length ? `adds ${list(adds.map(quoted))}` : [],
  ].flat();
  const message = `Files of one dataset need the same fields, but beside ${first.account.name}, ${other.account.name} ${differences.join(' and ')}.`;
  throw new Refusal('file', message, { place: { file: other.account.name } });
}

/** `1.100` beside `1.100`, which only their files' other fields make 1100 and 1.1, may well be one code. */
function mayBeCodes(settled: Profile[]): boolean {
  const kinds = settled.flatMap(({ reading }) => (reading?.kind === 'number' ? [reading] : []));
  const marks = new Set(kinds.map((reading) => (reading.format === 'number-point') === showsConvention(reading)));
  return (
    settled.every(({ inferred }) => inferred) && marks.size === 1 && new Set(kinds.map(({ format }) => format)).size > 1
  );
}

type CellOf = Layer['cells'][number];

/**
 * How each member gives its cells of one field, when the members that fit two formats are taken to have that of
 * `wanted`. Where one file has decimal commas and another decimal points, or they order dates differently, no single
 * reading of the stacked cells would be right, so cells are rewritten.
 */
function cellsAs(wanted: ValueReading | undefined, members: Member[], parts: Field[], profiles: Profile[]) {
  const shareNulls = members.every(({ table }) => String(table.nulls) === String(members[0]?.table.nulls));
  return members.map(({ table }, at) => {
    const ownNulls = (!shareNulls && table.nulls) || [];
    const { reading, rival, codes } = profiles[at] as Profile;
    const from = codes === 'leading-zeros' ? undefined : rival && rival.format === wanted?.format ? rival : reading;
    const clashes =
      from && wanted && from.format !== wanted.format && (from.kind === 'number' || showsConvention(from));
    const convert = clashes ? converter(from, wanted) : undefined;
    const column = table.fields.indexOf(parts[at] as Field);
    const cell: CellOf = (cells) => {
      const text = cells[column] ?? null;
      return text === null || ownNulls.includes(text) ? null : convert ? convert(text) : text;
    };
    return {
      cell,
      rewritten: convert && from && (showsConvention(from) || from.kind !== 'number' || from.style !== 'plain'),
    };
  });
}

async function stackMembers(
  files: Files,
  profiler: Profiler,
  members: Member[],
  settings: Reading,
  job: Job,
): Promise<Table> {
  const [first, ...others] = members as [Member, ...Member[]];
  for (const other of others) checkSameFields(first, other);
  const layers: Layer[] = members.map(({ table }) => ({ table, cells: [] }));
  const fields: NewField[] = [];
  const rivalColumns: CellOf[][] = [];
  for (const { table } of members) await profiler.prepare(table, table.fields, job);
  for (const { name } of first.table.fields) {
    const parts = members.map(({ table }) => findField(table, name) as Field);
    const chosen = settings.types?.find(({ field }) => looseName(field) === looseName(name))?.as;
    const profiles: Profile[] = [];
    for (const [at, { table }] of members.entries()) {
      const detected = await profiler.profile(table, parts[at] as Field, job);
      const open = chosen && (detected.rival || chosen === 'text');
      profiles.push(open ? await profiler.profile(table, { ...(parts[at] as Field), format: chosen }, job) : detected);
    }
    const settled = profiles.filter(isSettled);
    if (!chosen && mayBeCodes(settled)) {
      const message = `The files spell ${quoted(name)} alike, but not all have the same decimal mark. Set the field's type: text if it holds codes, or a number to read each file in its own way.`;
      throw new Refusal('file', message, { place: { field: name } });
    }
    const wanted = profiles.find(({ reading }) => chosen && reading?.format === chosen)?.reading ?? settled[0]?.reading;
    for (const [at, { cell, rewritten }] of cellsAs(wanted, members, parts, profiles).entries()) {
      layers[at]?.cells.push(cell);
      if (rewritten && wanted)
        members[at]?.account.notes.push(
          `${quoted(name)} was rewritten to match the other files: ${formatLabel(wanted.format)}.`,
        );
    }

    const openAt = profiles.findIndex(({ rival }) => rival && rival.kind === wanted?.kind);
    const { reading, rival, examples } = profiles[openAt] ?? {};
    const other = reading?.format === wanted?.format ? rival : reading;
    if (other) rivalColumns.push(cellsAs(other, members, parts, profiles).map(({ cell }) => cell));
    const declared = parts.every((part) => part.declared === parts[0]?.declared) ? parts[0]?.declared : undefined;
    fields.push({
      name,
      declared,
      convention: wanted?.format ?? 'open',
      storedNumbers: (wanted?.format === 'number-point' && parts.some((part) => part.storedNumbers)) || undefined,
      rival: other && {
        // After all the fields, and `File`.
        column: first.table.fields.length + rivalColumns.length,
        format: other.format,
        example: { file: members[openAt]?.account.name ?? '', text: examples?.[0]?.text ?? '' },
      },
    });
  }
  fields.push({
    name: freeName('File', (name) => fields.some((field) => looseName(field.name) === looseName(name))),
    declared: 'text',
  });
  for (const [at, { account }] of members.entries())
    layers[at]?.cells.push(() => account.name, ...rivalColumns.map((cells) => cells[at] as CellOf));
  return stackTables(files, fields, layers, job);
}

type Read = (upload: Upload, layout: Reading) => Promise<Member>;

/** Each file on its own, under the dataset's choices and its own. */
export async function readMembers(read: Read, uploads: Upload[], settings: Reading): Promise<Member[]> {
  const members: Member[] = [];
  const own = ownReadings(
    settings,
    uploads.map(({ name }) => name),
  );
  for (const [at, upload] of uploads.entries()) {
    const name = freeName(upload.name, (candidate) => members.some(({ account }) => account.name === candidate));
    const reading = mergeReadings({ ...settings, types: undefined }, own[at]);
    const { table, account } = await read({ ...upload, name }, layoutChoices(reading));
    members.push({ table: withMeaning(table, reading), account });
  }
  return members;
}

/** One file, or several with the same fields, as one table. Several get a `File` field. */
export async function readDataset(
  { files, profiler }: Services,
  read: Read,
  uploads: Upload[],
  settings: Reading,
  job: Job,
) {
  const members = await readMembers(read, uploads, settings);
  const [only] = members;
  if (!only) throw new Refusal('settings', 'A dataset needs at least one file.');
  const table =
    members.length === 1 && !settings.fileField
      ? only.table
      : await stackMembers(files, profiler, members, settings, job);
  return { table: withMeaning(table, settings), accounts: members.map(({ account }) => account) };
}
