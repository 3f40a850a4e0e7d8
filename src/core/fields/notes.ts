import type { Question } from '../problem';
import type { Files } from '../store';
import { readRows } from '../tables/rows';
import type { Field, Table } from '../tables/table';
import { list, plural, quoted } from '../words';
import { type Format, formatLabel } from './formats';
import { MARK_PAIRS } from './numbers';
import type { Profile, SampleCell, ValueReading } from './profile';

async function withLines(files: Files, table: Table, cells: SampleCell[] = []): Promise<Question['cells']> {
  const rows = await readRows(
    files,
    table,
    cells.map(({ row }) => row),
  );
  return cells.map(({ text }, at) => ({ text, line: rows[at]?.line ?? 0 }));
}

const cellList = (cells: Question['cells']) => list(cells.map(({ text, line }) => `${quoted(text)} on line ${line}`));

/**
 * What can be open about a field:
 * - `rival`: two formats fit it, or fit one of the files that it was joined from.
 * - `mixed`: it is text that is mostly values.
 * - `zone`: its times have offsets, so they fall on one day in UTC and on another as written.
 * - `codes`: it spells one number in two ways, which may be two codes.
 * - `unread-dates`, `digits`: its order is wanted, and it looks like dates that were not read, or is text of digits.
 */
export type Doubt = 'rival' | 'mixed' | 'zone' | 'codes' | 'unread-dates' | 'digits';

export interface Unsettled {
  table: Table;
  field: Field;
  profile: Profile;
  doubt: Doubt;
  /** Cells that show the doubt, where the profile does not hold them. */
  examples?: SampleCell[];
}

const marksOf = (reading?: ValueReading) => (reading?.kind === 'number' ? reading.marks : undefined);

/** Such as `DR is a debit and positive, and CR is a credit and negative`. */
function marksMeaning(reading?: ValueReading): string {
  const occurs = (mark: string) => marksOf(reading)?.includes(mark);
  const whole = MARK_PAIRS.filter((pair) => pair.every(occurs));
  const lone = marksOf(reading)?.filter((mark) => !whole.flat().includes(mark)) ?? [];
  const pairs = [...whole, ...lone.map((mark) => MARK_PAIRS.find((pair) => pair.includes(mark)) ?? [])];
  const [debits, credits] = [0, 1].map((side) => [...new Set(pairs.map((pair) => pair[side]))].join(' or '));
  return `${debits} is a debit and positive, and ${credits} is a credit and negative`;
}

function doubtWords(
  { field, profile, doubt }: Unsettled,
  cells: string,
): [sentence: string, ...(Format | undefined)[]] {
  const { reading, rival, odd } = profile;
  const values = reading?.kind === 'number' ? 'numbers' : 'dates';
  const ways = reading?.kind === 'number' ? 'with a decimal point or a decimal comma' : 'day first or month first';
  if (doubt === 'unread-dates')
    return [
      `looks like dates in a spelling that is not known, as in ${cells}.`,
      reading && profile.type === 'number' ? reading.format : 'text',
    ];
  if (doubt === 'digits') return [`is text, in which 9 comes after 10, as in ${cells}.`, 'number-point', 'text'];
  if (doubt === 'zone')
    return [
      'has times with an offset, which can be taken in UTC or as they are written.',
      'date-local',
      reading?.format,
    ];
  if (doubt === 'codes') return [`holds ${cells}, which may be one number or two codes.`, reading?.format, 'text'];
  if (field.rival && doubt === 'rival') {
    const { file, text } = field.rival.example;
    return [
      `can be read ${ways} in ${file}, as in ${quoted(text)}, whatever the other files do.`,
      reading?.format,
      field.rival.format,
    ];
  }
  if (doubt === 'rival' && field.format)
    return [
      `is set to “${formatLabel(field.format)}”, but this file is written the other way, as in ${cells}.`,
      rival?.format,
    ];
  if (doubt === 'rival') return [`can be read ${ways}, as in ${cells}.`, reading?.format, rival?.format];
  const additions = marksOf(reading) ? 'marks that may mean debit or credit' : 'units that differ';
  const sentence = odd?.count
    ? `is mostly ${values}, but ${plural(odd.count, 'cell is', 'cells are')} not: ${cells}.`
    : `holds ${values} with ${reading?.kind === 'number' && (reading.mixedUnits || reading.marks) ? additions : 'units, exponents or other additions'}, as in ${cells}.`;
  return [sentence, reading?.format, rival?.format, 'text'];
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
      marksOf(profile.reading) ? `${marksMeaning(profile.reading)}; a cell with no mark keeps its sign` : [],
      profile.odd?.count ? 'cells that it cannot read count as empty' : [],
    ].flat();
  };
  const choices = formats
    .filter((format) => format !== undefined)
    .map((format) => ({ format, label: [formatLabel(format), ...consequences(format)].join('; ') }));
  const takesPattern = doubt === 'unread-dates' || (doubt === 'mixed' && profile.reading?.kind === 'date');
  return { sentence: `${quoted(field.name)} ${sentence}`, cells, choices, takesPattern: takesPattern || undefined };
}

/** What a verdict that rests on a field's values must say about how they were read. */
export async function valueNotes(files: Files, table: Table, name: string, { type, reading, odd }: Profile) {
  const notes = marksOf(reading) && type === 'number' ? [`In ${quoted(name)}, ${marksMeaning(reading)}.`] : [];
  if (type === 'text' || !odd?.count) return notes;
  const cells = cellList(await withLines(files, table, odd.cells));
  const what = `${plural(odd.count, 'cell is', 'cells are')} no ${reading?.kind} and ${odd.count === 1 ? 'counts' : 'count'} as empty`;
  return [...notes, `In ${quoted(name)}, ${what}: ${cells}.`];
}

/** What a user should know about how a field was typed. */
export async function fieldNotes(files: Files, table: Table, field: Field, profile: Profile): Promise<string[]> {
  const name = quoted(field.name);
  const notes = await valueNotes(files, table, field.name, profile);
  const examples = async () => cellList(await withLines(files, table, profile.examples));
  const doubt = async (doubt: Doubt) => (await explainDoubt(files, { table, field, profile, doubt })).sentence;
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
