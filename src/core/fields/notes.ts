import type { Question } from '../problem';
import type { Files } from '../store';
import { readRows } from '../tables/rows';
import type { Table } from '../tables/table';
import { list, plural, quoted } from '../words';
import { FORMAT_LABELS, type Format } from './formats';
import type { Profile, SampleCell } from './profile';

async function withLines(files: Files, table: Table, cells: SampleCell[] = []): Promise<Question['cells']> {
  const rows = await readRows(
    files,
    table,
    cells.map(({ row }) => row),
  );
  return cells.map(({ text }, at) => ({ text, line: rows[at]?.line ?? 0 }));
}

const cellList = (cells: Question['cells']) => list(cells.map(({ text, line }) => `${quoted(text)} on line ${line}`));

/** Which kind of doubt a field raises: two readings that fit, or text that is mostly values. */
export type Doubt = 'rival' | 'mixed';

/** What is unsettled about a field, in a sentence, with the cells that show it and the ways to settle it. */
export async function explainDoubt(files: Files, table: Table, name: string, profile: Profile, doubt: Doubt) {
  const { reading, rival } = profile;
  const values = reading?.kind === 'number' ? 'numbers' : 'dates';
  const cells = await withLines(files, table, doubt === 'rival' ? profile.examples : profile.odd?.cells);
  const ways = reading?.kind === 'number' ? 'with a decimal point or a decimal comma' : 'day first or month first';
  const odd = profile.odd?.count ?? 0;
  const sentence =
    doubt === 'rival'
      ? `${quoted(name)} can be read ${ways}, as in ${cellList(cells)}.`
      : odd === 0
        ? `${quoted(name)} holds ${values} with units, exponents or other additions, as in ${cellList(cells)}.`
        : `${quoted(name)} is mostly ${values}, but ${plural(odd, 'cell is', 'cells are')} not: ${cellList(cells)}.`;
  const formats = [reading?.format, rival?.format, doubt === 'mixed' ? 'text' : undefined].filter(
    (f): f is Format => !!f,
  );
  const choices = formats.map((format) => ({
    format,
    label: FORMAT_LABELS[format] + (odd > 0 && format !== 'text' ? '; cells that it cannot read count as empty' : ''),
  }));
  return { sentence, cells, choices };
}

/** What a user should know about how a field was typed. */
export async function fieldNotes(files: Files, table: Table, name: string, profile: Profile): Promise<string[]> {
  const notes: string[] = [];
  const examples = async () => cellList(await withLines(files, table, profile.examples));
  if (profile.nulls.length && !table.nulls)
    notes.push(`In ${quoted(name)}, ${list(profile.nulls.map(quoted))} means empty.`);
  if (profile.rival) notes.push((await explainDoubt(files, table, name, profile, 'rival')).sentence);
  if (profile.codes === 'leading-zeros')
    notes.push(`${quoted(name)} is text, because of leading zeros: ${await examples()}.`);
  else if (profile.odd) notes.push((await explainDoubt(files, table, name, profile, 'mixed')).sentence);
  if (profile.codes === 'too-long') notes.push(`${quoted(name)} is text, because its numbers have over 38 digits.`);
  if (profile.codes === 'decimal-places') {
    notes.push(`${quoted(name)} spells one number in two ways (${await examples()}), so as a key it compares as text.`);
  }
  return notes;
}
