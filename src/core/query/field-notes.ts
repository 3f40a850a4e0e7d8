import type { Files } from '../base/store';
import { list, plural, quoted } from '../base/words';
import { readRows } from '../tables/rows';
import type { Field, Table } from '../tables/table';
import { type Format, formatLabel } from '../values/formats';
import { MARK_PAIRS } from '../values/numbers';
import type { Notation, Profile, SampleCell } from '../values/profile';

/** Each has its `file` too, if the table has several. */
async function withLines(files: Files, table: Table, cells: SampleCell[] = []) {
  const rows = await readRows(
    files,
    table,
    cells.map(({ row }) => row),
  );
  const fileOf = (at: number) => (table.origins.length > 1 ? table.origins[rows[at]?.origin ?? -1] : undefined);
  return cells.map(({ text }, at) => ({ text, line: rows[at]?.line ?? 0, file: fileOf(at) }));
}

const cellList = (cells: Awaited<ReturnType<typeof withLines>>) =>
  list(cells.map(({ text, line, file }) => `${quoted(text)} on line ${line}${file ? ` of ${file}` : ''}`));

/**
 * The kinds of doubt about a field:
 * - `rival`: two formats fit it, or fit one of the files that it was joined from.
 * - `mixed`: it is text that is mostly numbers or dates.
 * - `zone`: its times have offsets, so they may fall on one day in UTC and on another as written.
 * - `codes`: it spells one number in two ways, which may be two codes.
 * - `unread-dates`: it is being sorted, and looks like dates in an unknown spelling.
 * - `digits`: it is being sorted, and is text made of digits, in which 9 comes after 10.
 */
export type FieldDoubt = 'rival' | 'mixed' | 'zone' | 'codes' | 'unread-dates' | 'digits';

export interface Unsettled {
  table: Table;
  field: Field;
  profile: Profile;
  doubt: FieldDoubt;
  /** Cells that show the doubt, where the profile does not hold them. */
  examples?: SampleCell[];
}

const marksOf = (notation?: Notation) => (notation?.kind === 'number' ? notation.marks : undefined);

/** Such as `DR is a debit and positive, and CR is a credit and negative`. */
function marksMeaning(notation?: Notation): string {
  const occurs = (mark: string) => marksOf(notation)?.includes(mark);
  const whole = MARK_PAIRS.filter((pair) => pair.every(occurs));
  const lone = marksOf(notation)?.filter((mark) => !whole.flat().includes(mark)) ?? [];
  const pairs = [...whole, ...lone.map((mark) => MARK_PAIRS.find((pair) => pair.includes(mark)) ?? [])];
  const [debits, credits] = [0, 1].map((side) => [...new Set(pairs.map((pair) => pair[side]))].join(' or '));
  return `${debits} is a debit and positive, and ${credits} is a credit and negative`;
}

function doubtWords(
  { field, profile, doubt }: Unsettled,
  cells: string,
): [sentence: string, ...(Format | undefined)[]] {
  const { notation, rival, odd } = profile;
  const values = notation?.kind === 'number' ? 'numbers' : 'dates';
  const ways = notation?.kind === 'number' ? 'with a decimal point or a decimal comma' : 'day first or month first';
  if (doubt === 'unread-dates')
    return [
      `looks like dates in a spelling that is not known, as in ${cells}.`,
      notation && profile.type === 'number' ? notation.format : 'text',
    ];
  if (doubt === 'digits') return [`is text, in which 9 comes after 10, as in ${cells}.`, 'number-point', 'text'];
  if (doubt === 'zone')
    return [
      'has times with an offset, which can be taken in UTC or as they are written.',
      'date-local',
      notation?.format,
    ];
  if (doubt === 'codes') return [`holds ${cells}, which may be one number or two codes.`, notation?.format, 'text'];
  if (field.rival && doubt === 'rival') {
    const { file, text } = field.rival.example;
    return [
      `can be read ${ways} in ${file}, as in ${quoted(text)}, whatever the other files do.`,
      notation?.format,
      field.rival.format,
    ];
  }
  if (doubt === 'rival' && field.format)
    return [
      `is set to “${formatLabel(field.format)}”, but this file is written the other way, as in ${cells}.`,
      rival?.format,
    ];
  if (doubt === 'rival') return [`can be read ${ways}, as in ${cells}.`, notation?.format, rival?.format];
  const additions = marksOf(notation) ? 'marks that may mean debit or credit' : 'units that differ';
  const sentence = odd?.count
    ? `is mostly ${values}, but ${plural(odd.count, 'cell is', 'cells are')} not: ${cells}.`
    : `holds ${values} with ${notation?.kind === 'number' && (notation.mixedUnits || notation.marks) ? additions : 'units, exponents or other additions'}, as in ${cells}.`;
  return [sentence, notation?.format, rival?.format, 'text'];
}

/** What is unsettled about a field, in a sentence, with the cells that show it and the ways to settle it. */
export async function explainDoubt(files: Files, unsettled: Unsettled) {
  const { table, field, profile, doubt, examples } = unsettled;
  const showsOdd = doubt === 'mixed' || (doubt === 'rival' && field.format);
  const cells = await withLines(files, table, examples ?? (showsOdd ? profile.odd?.cells : profile.examples));
  const [sentence, ...formats] = doubtWords(unsettled, cellList(cells));
  const consequences = (format: Format) => {
    if (doubt === 'zone') return format === 'date-local' ? [] : ['times are taken in UTC'];
    if (doubt !== 'mixed' && doubt !== 'codes' && format === 'text') return ['it sorts letter by letter'];
    if (doubt !== 'mixed' || format === 'text') return [];
    return [
      marksOf(profile.notation) ? `${marksMeaning(profile.notation)}; a cell with no mark keeps its sign` : [],
      profile.odd?.count ? 'cells that it cannot read count as empty' : [],
    ].flat();
  };
  const choices = formats
    .filter((format) => format !== undefined)
    .map((format) => ({ format, label: [formatLabel(format), ...consequences(format)].join('; ') }));
  const takesPattern = doubt === 'unread-dates' || (doubt === 'mixed' && profile.notation?.kind === 'date');
  return { sentence: `${quoted(field.name)} ${sentence}`, cells, choices, takesPattern: takesPattern || undefined };
}

/** Notes for a verdict that depends on a field's values: what its marks mean, and which cells counted as empty. */
export async function valueNotes(files: Files, table: Table, name: string, { type, notation, odd }: Profile) {
  const notes = marksOf(notation) && type === 'number' ? [`In ${quoted(name)}, ${marksMeaning(notation)}.`] : [];
  if (type === 'text' || !odd?.count) return notes;
  const cells = cellList(await withLines(files, table, odd.cells));
  const what = `${plural(odd.count, 'cell is', 'cells are')} no ${notation?.kind} and ${odd.count === 1 ? 'counts' : 'count'} as empty`;
  return [...notes, `In ${quoted(name)}, ${what}: ${cells}.`];
}

/** What a user should know about how a field was typed. */
export async function fieldNotes(files: Files, table: Table, field: Field, profile: Profile): Promise<string[]> {
  const name = quoted(field.name);
  const notes = await valueNotes(files, table, field.name, profile);
  const examples = async () => cellList(await withLines(files, table, profile.examples));
  const doubt = async (doubt: FieldDoubt) => (await explainDoubt(files, { table, field, profile, doubt })).sentence;
  const markers = profile.nulls.filter((text) => text.trim());
  if (markers.length && !table.nulls) notes.push(`In ${name}, ${list(markers.map(quoted))} means empty.`);
  if (profile.rival || field.rival) notes.push(await doubt('rival'));
  if (profile.codes === 'leading-zeros') notes.push(`${name} is text, because of leading zeros: ${await examples()}.`);
  else if (profile.odd && profile.type === 'text') notes.push(await doubt('mixed'));
  if (profile.codes === 'too-long') notes.push(`${name} is text, because its numbers have over 38 digits.`);
  if (profile.codes === 'decimal-places')
    notes.push(`${name} spells one number in two ways (${await examples()}), so as a key it compares as text.`);
  return notes;
}
