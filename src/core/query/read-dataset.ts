import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { freeName, list, looseName, quoted } from '../base/words';
import type { FileInfo } from '../reading/file-info';
import type { OpenFile, Upload } from '../reading/read-file';
import { layoutChoices, mergeOptions, optionsOfEach, type ReadOptions, withMeaning } from '../reading/settings';
import type { ColumnRule } from '../tables/body';
import { type Layer, stackTables } from '../tables/stack';
import { type Field, findField, type NewField, namesAbsent, type Table } from '../tables/table';
import { conversionBetween, isSettled, showsConvention } from '../values/conversion';
import { formatLabel } from '../values/formats';
import type { Notation, Profile } from '../values/profile';
import { changesCells } from './common-format';
import type { Profiler } from './profiler';
import type { Services } from './services';

interface Member {
  table: Table;
  info: FileInfo;
}

function checkSameFields(first: Member, other: Member): void {
  const [lacks, adds] = [namesAbsent(first.table, other.table), namesAbsent(other.table, first.table)];
  if (lacks.length + adds.length === 0) return;
  const differences = [
    lacks.length ? `lacks ${list(lacks.map(quoted))}` : [],
    adds.length ? `adds ${list(adds.map(quoted))}` : [],
  ].flat();
  const message = `Files of one dataset need the same fields, but beside ${first.info.name}, ${other.info.name} ${differences.join(' and ')}.`;
  throw new Refusal('file', message, { place: { file: other.info.name } });
}

/** `1.100` beside `1.100`, which only their files' other fields make 1100 and 1.1, may well be one code. */
function mayBeCodes(settled: Profile[]): boolean {
  const kinds = settled.flatMap(({ notation }) => (notation?.kind === 'number' ? [notation] : []));
  const marks = new Set(kinds.map((notation) => (notation.format === 'number-point') === showsConvention(notation)));
  return (
    settled.every(({ inferred }) => inferred) && marks.size === 1 && new Set(kinds.map(({ format }) => format)).size > 1
  );
}

/**
 * How each member gives its cells of one field, when the members that fit two formats are taken to have that of
 * `wanted`. Where one file has decimal commas and another decimal points, or they order dates differently, no single
 * notation of the stacked cells would be right, so cells are rewritten.
 */
function rulesFor(wanted: Notation | undefined, members: Member[], parts: Field[], profiles: Profile[]) {
  const shareNulls = members.every(({ table }) => String(table.nulls) === String(members[0]?.table.nulls));
  return members.map(({ table }, at): ColumnRule => {
    const { notation, rival, codes } = profiles[at] as Profile;
    const from = codes === 'leading-zeros' ? undefined : rival && rival.format === wanted?.format ? rival : notation;
    const clashes =
      from && from.format !== wanted?.format && (from.kind === 'number' ? changesCells(from) : showsConvention(from));
    return {
      column: table.fields.indexOf(parts[at] as Field),
      nulls: shareNulls ? undefined : table.nulls,
      conversion: clashes ? conversionBetween(from, wanted) : undefined,
    };
  });
}

const fieldsNamed = (table: Table, names: string[]) => names.map((name) => findField(table, name) as Field);

/** The fields to join: those `needed` if that is known, and otherwise all. */
async function namesToJoin(profiler: Profiler, members: Member[], needed: string[] | undefined, job: Job) {
  const [first, ...others] = members as [Member, ...Member[]];
  for (const other of others) checkSameFields(first, other);
  const all = first.table.fields.map(({ name }) => name);
  for (const { table } of needed ? members : [])
    if (await profiler.dependsOnOthers(table, fieldsNamed(table, needed ?? []), job)) return all;
  return needed ?? all;
}

async function stackMembers(
  files: Files,
  profiler: Profiler,
  members: Member[],
  names: string[],
  settings: ReadOptions,
  job: Job,
): Promise<Table> {
  const layers: Layer[] = members.map(({ table }) => ({ table, columns: [] }));
  const fields: NewField[] = [];
  const rivalColumns: ColumnRule[][] = [];
  for (const { table } of members) await profiler.prepare(table, fieldsNamed(table, names), job);
  for (const name of names) {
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
    const wanted =
      profiles.find(({ notation }) => chosen && notation?.format === chosen)?.notation ?? settled[0]?.notation;
    for (const [at, rule] of rulesFor(wanted, members, parts, profiles).entries()) {
      layers[at]?.columns.push(rule);
      if (rule.conversion && wanted)
        members[at]?.info.notes.push(
          `${quoted(name)} was rewritten to match the other files: ${formatLabel(wanted.format)}.`,
        );
    }

    const openAt = profiles.findIndex(({ rival }) => rival && rival.kind === wanted?.kind);
    const { notation, rival, examples } = profiles[openAt] ?? {};
    const other = notation?.format === wanted?.format ? rival : notation;
    if (other) rivalColumns.push(rulesFor(other, members, parts, profiles));
    const declared = parts.every((part) => part.declared === parts[0]?.declared) ? parts[0]?.declared : undefined;
    fields.push({
      name,
      declared,
      convention: wanted?.format ?? 'open',
      storedNumbers: (wanted?.format === 'number-point' && parts.some((part) => part.storedNumbers)) || undefined,
      rival: other && {
        // After all the fields, and `File`.
        column: names.length + rivalColumns.length,
        format: other.format,
        example: { file: members[openAt]?.info.name ?? '', text: examples?.[0]?.text ?? '' },
      },
    });
  }
  fields.push({
    name: freeName('File', (name) => fields.some((field) => looseName(field.name) === looseName(name))),
    declared: 'text',
  });
  for (const [at, { info }] of members.entries())
    layers[at]?.columns.push({ text: info.name }, ...rivalColumns.map((rules) => rules[at] as ColumnRule));
  return stackTables(files, fields, layers, job);
}

/** How files are opened and read, each at most once in the same way. */
export interface Reader {
  open(upload: Upload, layout: ReadOptions): Promise<OpenFile>;
  read(upload: Upload, layout: ReadOptions): Promise<Member>;
}

/** Each file with a name of its own, and the dataset's choices with its own. */
export function planMembers(uploads: Upload[], settings: ReadOptions) {
  const own = optionsOfEach(
    settings,
    uploads.map(({ name }) => name),
  );
  const taken = new Set<string>();
  return uploads.map((upload, at) => {
    const name = freeName(upload.name, (candidate) => taken.has(candidate));
    const options = mergeOptions({ ...settings, types: undefined }, own[at]);
    taken.add(name);
    return { upload: { ...upload, name }, options, layout: layoutChoices(options) };
  });
}

/** Each file on its own. */
export async function readMembers(
  { read }: Pick<Reader, 'read'>,
  uploads: Upload[],
  settings: ReadOptions,
): Promise<Member[]> {
  const members: Member[] = [];
  for (const { upload, options, layout } of planMembers(uploads, settings)) {
    const { table, info } = await read(upload, layout);
    members.push({ table: withMeaning(table, options), info });
  }
  return members;
}

export const isJoined = (uploads: Upload[], { fileField }: ReadOptions): boolean => uploads.length > 1 || !!fileField;

/**
 * One file, or several with the same fields, as one table. Several get a `File` field. They are typed to be
 * joined, which a table that is never saved can limit to the fields that are `needed`.
 */
export async function readDataset(
  { files, profiler }: Services,
  reader: Reader,
  uploads: Upload[],
  settings: ReadOptions,
  job: Job,
  needed?: string[],
) {
  const members = await readMembers(reader, uploads, settings);
  const [only] = members;
  if (!only) throw new Refusal('settings', 'A dataset needs at least one file.');
  const table = isJoined(uploads, settings)
    ? await stackMembers(files, profiler, members, await namesToJoin(profiler, members, needed, job), settings, job)
    : only.table;
  return { table: withMeaning(table, settings), infos: members.map(({ info }) => info) };
}
