import type { Job } from '../base/job';
import { checkFieldCount, LIMITS } from '../base/limits';
import type { Files } from '../base/store';
import { freeName, list, looseName, quoted } from '../base/words';
import { amendBody } from '../tables/amend-body';
import type { Body, Cell } from '../tables/body';
import type { Field } from '../tables/table';
import { SYSTEM_COLUMNS } from '../tables/written-body';
import { nameColumns } from './field-names';
import type { ContentInfo } from './file-info';
import { FirstPass, type LineKind, type RecordSource, titleShape } from './first-pass';
import { differencesOf, doubtsOf, Noted, provisoOf, shiftedDoubt, startNotes } from './line-notes';
import { type FileRecord, isFilled, span } from './lines/records';
import { groupFields } from './printed/group-fields';
import { IS_PAGE_NUMBER } from './printed/labels';
import { prove } from './printed/proof';
import type { ReadOptions } from './settings';
import { judgeTail, TAIL_ROWS } from './tail';

/** What every reader returns. */
export interface Read {
  body: Body;
  fields: Field[];
  info: ContentInfo;
  /** Where its rows came from, if not just from the file. */
  origins?: string[];
  isPlainUtf8?: boolean;
}

/** The label for each kind of line, in the table that shows every line of a file. */
export const TAKEN_FOR: Record<LineKind | 'doubtful', string> = {
  header: 'Header',
  rows: 'Row',
  doubtful: 'Row?',
  titles: 'Title',
  empty: 'Empty',
  repeatedHeaders: 'Header again',
  footer: 'Note',
  total: 'Total',
  headings: 'Group heading',
  leftOut: 'Left out',
};

/** Decides what the odd lines and the last ones are, and takes those that are no rows out of the count of rows. */
function sortLines(pass: FirstPass, { start }: RecordSource, settings: ReadOptions) {
  const { survey, kinds, lines } = pass;
  const title = start.titles.at(-1);
  const proof = prove(survey, title && survey.oddLine(title, -1, false), settings);
  const take = ({ row, lineCount }: FileRecord & { row: number }, kind: LineKind) => {
    if (row < 0 || kinds.has(row)) return;
    kinds.set(row, kind);
    lines.rows--;
    lines.continued -= lineCount - 1;
    lines[kind] += lineCount;
  };
  const blank =
    settings.total === 'keep'
      ? []
      : survey.odd.filter(({ wording, figures }) => wording === 'total' && !figures.length);
  const totals = [...proof.totals.map(({ line }) => line), ...proof.carried, ...blank];
  const headings = proof.totals.flatMap(({ heading }) => heading ?? []).sort((a, b) => a.row - b.row);
  for (const line of totals) take(line, 'total');
  for (const line of [...headings, ...proof.repeats]) take(line, 'headings');
  const titleShapes = new Set(start.titles.map(titleShape));
  for (const line of survey.odd) {
    if (!line.mayHead || kinds.has(line.row)) continue;
    if (IS_PAGE_NUMBER.test(line.label) || (line.atHeader === 'above' && titleShapes.has(titleShape(line))))
      take(line, 'titles');
  }

  const recent = pass.last.slice(-TAIL_ROWS - 1);
  const from = Math.max(
    recent.length - TAIL_ROWS,
    recent.findLastIndex(({ row, isChosen }) => isChosen || kinds.get(row) === 'total') + 1,
  );
  const above = recent[from - 1];
  const before = {
    end: above ? above.line + above.lineCount : Number.POSITIVE_INFINITY,
    isTotal: !!above && kinds.has(above.row),
  };
  const tail = judgeTail(
    recent.slice(from).filter(({ row }) => !kinds.has(row)),
    start,
    before,
    settings,
  );
  const odd = new Set(survey.odd.slice(-TAIL_ROWS).map(({ row }) => row));
  for (const note of recent.filter((record) => tail.notes.includes(record))) {
    take(note, 'footer');
    if (!odd.has(note.row)) proof.uncovered--;
  }
  for (const what of ['totals', 'balances'] as const)
    proof.doubtful[what] = proof.doubtful[what].filter(({ row }) => !kinds.has(row));
  for (const line of survey.odd) if (!kinds.has(line.row)) pass.countRow(line);
  return { proof, tail, totals: totals.sort((a, b) => a.row - b.row), headings };
}

function notesOf({ noted }: FirstPass, { tail, totals }: ReturnType<typeof sortLines>): string[] {
  return [
    ...new Noted(totals).note('total was left out', 'totals were left out'),
    ...new Noted(tail.notes).note('note under the table was left out', 'notes under the table were left out'),
    ...noted.leftOut.note('line was left out by choice', 'lines were left out by choice'),
    ...noted.repeated.note('repeated header was left out', 'repeated headers were left out'),
    ...noted.short.note(
      'row has fewer cells than the header; the rest are empty',
      'rows have fewer cells than the header; the rest are empty',
    ),
    ...noted.long.note(
      'row has more cells than the header, kept in added fields',
      'rows have more cells than the header, kept in added fields',
    ),
    ...noted.multiline.note(
      'row has a quoted cell that runs over several lines',
      'rows have a quoted cell that runs over several lines',
    ),
  ];
}

/** Writes a file's rows as a regular body, and accounts for every line. */
export async function tabulate(
  files: Files,
  source: RecordSource,
  settings: ReadOptions,
  about: Pick<ContentInfo, 'kind'> & Partial<ContentInfo>,
  job: Job,
): Promise<Read> {
  const { start, everyLine } = source;
  const { first, header, sample, titles } = start;
  checkFieldCount(source.name, first.line, start.names.length);
  const width = Math.min(
    LIMITS.fields,
    Math.max(start.names.length, ...[...sample, ...(everyLine ? titles : [])].map(span)),
  );
  let pass = await new FirstPass(files, source, settings, width).run();
  if (pass.widest > width) pass = await new FirstPass(files, source, settings, pass.widest).run();
  const written = await pass.writer.close();
  const sorted = sortLines(pass, source, settings);
  const { proof, tail, headings } = sorted;
  const { kinds, lines, unused } = pass;

  const names = nameColumns(Array.from({ length: pass.width }, (_, column) => start.names[column]));
  const isNamed = (column: number) => header.length > 0 && isFilled(start.names[column]);
  const fieldAt = (name: string, column: number): Field => ({ name, body: 0, column: column + SYSTEM_COLUMNS });
  const freeOf = (wanted: string, taken: string[]) =>
    freeName(wanted, (name) => taken.some((other) => looseName(other) === looseName(name)));
  const groups = groupFields(proof.totals, (column) => isNamed(column) && unused.has(column));
  const added: Field[] = [];
  const own = names.map(fieldAt);
  for (const [at, { column }] of groups.fields.entries()) {
    if (column !== undefined) own[column] = fieldAt(names[column] as string, pass.width + at);
    else added.push(fieldAt(freeOf('Group', [...names, ...added.map(({ name }) => name)]), pass.width + at));
  }
  const grouped = list(
    [...added, ...own].filter(({ column }) => column >= written.width).map(({ name }) => quoted(name)),
  );
  const doubts = [...(about.doubts ?? []), ...start.doubts, ...doubtsOf(proof, tail), ...shiftedDoubt(pass.shifted)];
  const info: ContentInfo = {
    ...about,
    headerLine: first.line,
    lines,
    differences: differencesOf(proof, tail, lines.rows + pass.noted.leftOut.count, names),
    proviso: provisoOf(proof, tail, pass.noted.leftOut.count),
    doubts: doubts.length ? doubts : undefined,
    notes: [
      ...(about.notes ?? []),
      ...startNotes(start, names),
      ...new Noted(headings).note(`group heading went into ${grouped}`, `group headings went into ${grouped}`),
      ...notesOf(pass, sorted),
    ],
  };

  if (everyLine) {
    const doubtful = new Set(
      [...proof.doubtful.totals, ...proof.doubtful.balances, ...tail.doubtful].map(
        (line) => (line as FileRecord & { row: number }).row,
      ),
    );
    const cells = new Map(Object.entries(TAKEN_FOR).map(([kind, text]): [string, Cell[]] => [kind, [text]]));
    const takenFor = (row: number) => cells.get(kinds.get(row) ?? (doubtful.has(row) ? 'doubtful' : 'rows'));
    const fields = [fieldAt(freeOf('Taken for', names), pass.width), ...names.map(fieldAt)];
    return { body: await amendBody(files, written, 1, takenFor, job), fields, info };
  }
  const dropped = new Uint8Array(written.rowCount);
  for (const row of kinds.keys()) dropped[row] = 1;
  const cellsFor = (row: number) => (dropped[row] ? undefined : groups.cellsFor(row));
  return {
    body: kinds.size ? await amendBody(files, written, groups.fields.length, cellsFor, job) : written,
    fields: [...added, ...own.filter((_, column) => isNamed(column) || !unused.has(column))],
    info,
  };
}
