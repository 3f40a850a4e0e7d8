import { dirname, isAbsolute, join } from 'node:path';
import { type Command, Option } from 'commander';
import { Refusal } from '../../core/base/problem';
import { count, list, plural, quoted } from '../../core/base/words';
import { questionAbout } from '../../core/reading/doubts';
import { differenceWarnings, doubtsIn, howRead, notesOn } from '../../core/reading/file-info';
import { stem } from '../../core/reading/file-names';
import { exactPattern } from '../../core/reading/lines/line-choices';
import type { Upload } from '../../core/reading/read-file';
import type { ReadOptions } from '../../core/reading/settings';
import { EXPORT_FORMATS } from '../../core/reports/download';
import { cellsByName } from '../../core/reports/json';
import type { Dtp } from '../../core/runs/dtp';
import { formatLabel } from '../../core/values/formats';
import { inputsOf } from '../../core/workspace/dtps';
import { hasVerdict, type Load } from '../../core/workspace/manifest';
import { expand, globReading } from '../globs';
import type { Session } from '../session';
import { manifestPath, readManifest } from '../workspace-folder';
import { act } from './act';
import { checkTypeFlags } from './operation-commands';
import {
  addCommonOptions,
  addReadingOptions,
  addRunOptions,
  assignment,
  type CommonOptions,
  type RunOptions,
  readingFrom,
} from './options';
import { planOutput, writeOutput } from './output';
import { runAndReport } from './running';
import { print, printJson, printTable } from './terminal';

const MOST_LINES = 200;

/** The lines that were not taken for rows, as `--leave-out` and its kin take them. */
async function printLines(session: Session, uploads: Upload[], reading: ReadOptions): Promise<number> {
  for (const [at, { name }] of uploads.entries()) {
    const view = { lines: await session.call('readLines', { uploads, reading, at }), withoutRows: true };
    const { rows, length } = await session.call('page', { view, from: 0, to: MOST_LINES });
    print(name);
    for (const [line, kind, ...cells] of rows)
      print(
        `${String(line).padStart(7)}  ${String(kind).padEnd(13)}  ${exactPattern(cells.map((cell) => String(cell ?? '')))}`,
      );
    if (length > MOST_LINES) print(`  and ${count(length - MOST_LINES)} more`);
  }
  return 0;
}

async function read(
  session: Session,
  pattern: string,
  options: CommonOptions & { out?: string; lines?: boolean },
): Promise<number> {
  const [uploads, reading] = [await session.dataFiles(await expand(pattern)), readingFrom(options)];
  if (options.lines) return printLines(session, uploads, reading);
  const out = options.out ? await planOutput(session, options.out, EXPORT_FORMATS) : undefined;
  await checkTypeFlags(session, [{ dataset: '', uploads, reading }]);
  const { draft, files, rowCount } = await session.call('tryReading', { uploads, reading });
  const doubt = doubtsIn(files).find(({ sparedFields }) => !sparedFields);
  if (doubt && out) throw questionAbout(doubt, stem(doubt.file));
  const fields = await session.call('describeFields', { draft });
  const page = await session.call('page', { view: { table: { draft } }, from: 0, to: 10 });
  const notes = [
    ...differenceWarnings(files),
    ...files.flatMap((file) => notesOn(file).map((note) => (files.length > 1 ? `${file.name}: ${note}` : note))),
    ...fields.flatMap((field) => field.notes),
  ];
  if (out)
    await writeOutput(
      session,
      out,
      await session.call('exportTable', { table: { draft }, title: stem(files[0]?.name ?? ''), format: out.format }),
    );

  if (options.json) {
    const top = page.rows.map((row) => cellsByName(page, row));
    printJson({
      fields: fields.map(({ name, type, format }) => ({ name, type, format })),
      rowCount,
      notes,
      top,
      files: files.map(({ file, notes, ...rest }) => rest),
    });
    return 0;
  }
  for (const file of files) print(`${file.name}: ${howRead(file)}`);
  print(`\n${plural(fields.length, 'field')}`);
  for (const { name, type, format } of fields)
    print(`  ${name}: ${type}${format === 'text' ? '' : ` (${formatLabel(format).replace(/^\w+,? | \(.*/g, '')})`}`);
  if (notes.length) print(`\nNotes\n${notes.map((note) => `  ${note}`).join('\n')}`);
  print(`\n${plural(rowCount, 'row')}`);
  printTable(
    page.fields,
    page.rows.map((row) => row.slice(page.about.length)),
  );
  return 0;
}

interface DatasetOptions {
  workspace?: string;
  dataset?: [string, string][];
  add?: [string, string][];
}

/** Files from the command line, and otherwise from the DTP's own `datasets` section. */
async function loadsFor(session: Session, dtpPath: string, dtp: Dtp, options: DatasetOptions): Promise<Load[]> {
  const { dataset: replacing = [], add: joining = [], workspace } = options;
  const given = [...replacing, ...joining];
  const joins = (dataset: string) => joining.some(([name]) => name === dataset);
  if (joining.length > 0 && (!workspace || replacing.some(([name]) => joins(name))))
    throw new Refusal('settings', '--add needs --workspace, and no --dataset for the same dataset.');
  const inputs = inputsOf(dtp);
  const unknown = given.find(
    ([name]) => !inputs.includes(name) && !dtp.operations.some((step) => 'target' in step && step.target === name),
  );
  if (unknown)
    throw new Refusal(
      'settings',
      `${dtp.name} reads no dataset ${quoted(unknown[0])}. It reads ${list(inputs.map(quoted))}.`,
    );
  const loads: Load[] = [];
  for (const dataset of new Set([...inputs, ...given.map(([name]) => name)])) {
    const patterns = given.filter(([name]) => name === dataset).map(([, file]) => ({ file, as: '' }));
    for (const own of patterns.length ? [] : [dtp.datasets?.[dataset]?.files ?? []].flat()) {
      const { file, as } = typeof own === 'string' ? { file: own, as: '' } : own;
      patterns.push({ file: isAbsolute(file) ? file : join(dirname(dtpPath), file), as });
    }
    const names = new Map<string, string>();
    for (const { file, as } of patterns) for (const path of await expand(file)) names.set(path, as);
    const named = (await session.uploads([...names.keys()])).map((upload, at) => ({
      ...upload,
      name: [...names.values()][at] || upload.name,
    }));
    const uploads = await session.call('unzip', { uploads: named });
    const reading = globReading(
      patterns.map(({ file }) => file),
      [...names.keys()],
    );
    if (uploads.length) loads.push({ dataset, uploads, reading, join: joins(dataset) ? { replaces: [] } : undefined });
  }
  return loads;
}

/** The path of a folder's manifest. */
export async function requireWorkspace(folder: string): Promise<string> {
  if ((await readManifest(folder)) === undefined) throw new Refusal('settings', `${folder} holds no Tieout workspace.`);
  return manifestPath(folder);
}

/** `last` is the latest run that has a verdict and was not undone. */
export const runNumber = async (session: Session, run: string): Promise<number> =>
  (run === 'last' ? (await session.call('overview', {})).runs.findLast(hasVerdict)?.number : Number(run)) ?? 0;

interface ExportOptions {
  workspace: string;
  out: string;
  changedIn?: string;
  openKeys?: boolean;
}

async function exportDataset(
  session: Session,
  dataset: string,
  { workspace, changedIn, openKeys, ...options }: ExportOptions,
): Promise<number> {
  const manifest = await requireWorkspace(workspace);
  const out = await planOutput(session, options.out, EXPORT_FORMATS, [manifest]);
  const request = { dataset, format: out.format };
  const made = changedIn
    ? session.call('exportChanges', { ...request, run: await runNumber(session, changedIn) })
    : openKeys
      ? session.call('exportOpenKeys', request)
      : session.call('exportTable', { ...request, table: { dataset }, title: dataset });
  await writeOutput(session, out, await made);
  return 0;
}

export function addWorkspaceCommands(program: Command): void {
  const reader = program
    .command('read')
    .description('show how a file is read: fields, types, notes and rows')
    .argument('<file>', 'a file or glob');
  addReadingOptions(
    addCommonOptions(reader)
      .option('--out <file>', 'write its rows: .csv, .tsv, .xlsx or .json')
      .addOption(
        new Option('--lines', 'list the lines that are not rows, with what each was taken for').conflicts([
          'out',
          'json',
        ]),
      ),
  ).action((file: string, options) => act(options, (session) => read(session, file, options)));

  const runner = program.command('run').description('run a DTP file').argument('<dtp.yaml>');
  addRunOptions(
    runner
      .option('--project <file>', 'a project file whose data sources are the DTP’s connections')
      .option('--dataset <name=file>', 'the file or glob for a dataset (repeatable)', assignment)
      .option(
        '--add <name=file>',
        'a late file, which joins those that the dataset has in the workspace (repeatable)',
        assignment,
      ),
  ).action((path: string, options: RunOptions & DatasetOptions) =>
    act(options, async (session) => {
      const dtp = await session.call('readDtp', (await session.uploads([path]))[0] as Upload);
      return runAndReport(session, dtp, await loadsFor(session, path, dtp, options), options, {
        inDtpFile: true,
      });
    }),
  );

  program
    .command('export')
    .description('write the newest version of a dataset to a file')
    .argument('<dataset>')
    .requiredOption('--workspace <dir>', 'the workspace that holds it')
    .requiredOption('--out <file>', '.csv, .tsv, .xlsx or .json')
    .addOption(
      new Option('--changed-in <run>', 'only the records that this run added or changed: a number, or last').conflicts(
        'openKeys',
      ),
    )
    .option('--open-keys', 'only the placeholders, as a sheet to fill in')
    .action((dataset: string, options: ExportOptions) =>
      act(options, (session) => exportDataset(session, dataset, options)),
    );
}
