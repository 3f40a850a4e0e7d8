// Every line of a file with what it was taken for, and the user's choice of something else.

import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Sheet } from '../findings/sheets';
import { exactPattern, type LineChoice, lineChooser, loosePattern } from '../reading/lines/line-choices';
import { openFile, type Upload } from '../reading/read-file';
import { forFile, layoutChoices, mergeOptions, optionsOfEach, type ReadOptions } from '../reading/settings';
import { TAKEN_FOR } from '../reading/tabulate';
import type { Cell } from '../tables/body';
import { readRows, streamRows } from '../tables/rows';
import { only, type Table, tableFiles } from '../tables/table';
import type { Workspace } from '../workspace/workspace';

interface Lines {
  /** Its first field says what each line was taken for. */
  table: Table;
  reading: ReadOptions;
  /** The choices that its questions offer. */
  offered: LineChoice[];
  file: string;
  fileCount: number;
}

export async function linesSheet(workspace: Workspace, id: string, withoutRows: boolean, job: Job): Promise<Sheet> {
  const [{ files }, { table }] = [workspace, workspace.recall<Lines>(id)];
  const others: number[] = [];
  for await (const rows of withoutRows
    ? streamRows(files, only(table, table.fields.slice(0, 1)), job, 'Sorting the lines')
    : [])
    for (const { number, cells } of rows)
      if (cells[0] !== TAKEN_FOR.rows && cells[0] !== TAKEN_FOR.empty) others.push(number);
  return {
    about: ['Line', 'Taken for'],
    fields: table.fields.slice(1).map(({ name }) => name),
    length: withoutRows ? others.length : table.rowCount,
    async read(from, to) {
      const wanted = withoutRows ? others.slice(from, to) : Array.from({ length: to - from }, (_, at) => from + at);
      return (await readRows(files, table, wanted)).map(({ line, cells }) => [line, ...cells]);
    },
  };
}

async function* everyLine({ files }: Workspace, table: Table, job: Job) {
  for await (const rows of streamRows(files, table, job, 'Looking for lines like it'))
    yield rows.map(({ line, cells: [kind, ...cells] }) => ({ line, kind, cells: cells.map((cell) => cell ?? '') }));
}

/** Further down than this, a header is not looked for by its text. */
const LAST_HEADER_LINE = 250;

export const lineCalls = {
  /** `at` is the position of one file among a dataset's. Returns the id under which views find its lines. */
  async readLines(
    workspace: Workspace,
    { uploads, reading, at }: { uploads: Upload[]; reading: ReadOptions; at: number },
    job: Job,
  ) {
    const upload = uploads[at] as Upload;
    const own = optionsOfEach(
      reading,
      uploads.map(({ name }) => name),
    )[at];
    const { files, loader } = workspace.services;
    const opened = await openFile(
      { files, passes: loader.passes },
      upload,
      layoutChoices(mergeOptions(reading, own)),
      job,
      true,
    );
    const { table, info } = await opened.read(job);
    const offered = info.doubts?.flatMap(({ choices }) => choices[0]?.read.lines ?? []) ?? [];
    return workspace.hold(
      { table, reading, offered, file: upload.name, fileCount: uploads.length } satisfies Lines,
      tableFiles(table),
      'lines',
    );
  },

  /** The reading under which a line is taken for something else, in this file and in those like it. */
  async chooseLine(
    workspace: Workspace,
    { lines, line, as }: { lines: string; line: number; as: LineChoice['as'] },
    job: Job,
  ): Promise<ReadOptions> {
    const { table, reading, offered, file, fileCount } = workspace.recall<Lines>(lines);
    const near: { line: number; kind?: Cell; cells: string[] }[] = [];
    for await (const batch of everyLine(workspace, table, job)) {
      near.push(...batch.filter((each) => Math.abs(each.line - line) <= 1));
      if ((batch.at(-1)?.line ?? 0) > line) break;
    }
    const own = near.find((each) => each.line === line);
    if (!own || own.kind === TAKEN_FOR.empty) throw new Refusal('settings', `Line ${line} is empty.`);
    const isHeader = (at: number) => near.some((each) => each.line === at && each.kind === TAKEN_FOR.header);
    const keepsHeader = as !== 'header' ? !isHeader(line) : isHeader(line - 1) || isHeader(line + 1);
    const others = reading.lines?.filter(
      (choice) => !lineChooser([choice])(own.cells) && (keepsHeader || choice.as !== 'header'),
    );
    const base = { ...reading, lines: others, ...(as === 'header' && { header: undefined, headerLine: undefined }) };
    const chosen = (read: ReadOptions) => mergeOptions(base, forFile(read, file, fileCount));
    if (as === 'header' && line > LAST_HEADER_LINE) return chosen({ headerLine: line, header: true });
    // Next month's first row says something else, but is a row too.
    if (as === 'row' && isHeader(line) && !isHeader(line - 1)) return chosen({ header: false });

    const isRow = own.kind === TAKEN_FOR.rows;
    let like = offered.find((choice) => lineChooser([choice])(own.cells))?.like ?? loosePattern(own.cells, isRow);
    const [fits, hasFigures] = [lineChooser([{ like, as }]), like.split('|').includes('#')];
    for await (const batch of as !== 'row' && (hasFigures || !isRow) ? everyLine(workspace, table, job) : [])
      if (batch.some((each) => each.line !== line && each.kind === TAKEN_FOR.rows && fits(each.cells)))
        like = exactPattern(own.cells);
    return chosen({ lines: [{ like, as }] });
  },
};
