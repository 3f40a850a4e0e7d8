import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import * as XLSX from '@e965/xlsx';
import { unzipSync } from 'fflate';
import { afterAll, onTestFinished } from 'vitest';
import { Session } from '../src/node/session';

/** Text in which each character stands for one byte. */
export const bytes = (text) => Buffer.from(text, 'latin1');

export const fixture = (name) => ({ name, content: readFileSync(`test/fixtures/files/${name}`) });

export const csv = (rows, separator = ',') =>
  rows
    .map((row) =>
      row
        .map((cell) =>
          /["\r\n]/.test(cell ?? '') || cell?.includes(separator) ? `"${cell.replaceAll('"', '""')}"` : (cell ?? ''),
        )
        .join(separator),
    )
    .map((line) => `${line}\n`)
    .join('');

export function workbook(sheets, { bookType = 'xlsx', date1904 = false, merges = undefined } = {}) {
  const book = XLSX.utils.book_new();
  for (const [name, rows] of Object.entries(sheets)) {
    XLSX.utils.book_append_sheet(
      book,
      { ...XLSX.utils.aoa_to_sheet(rows), '!merges': merges?.map(XLSX.utils.decode_range) },
      name,
    );
  }
  book.Workbook = { WBProps: { date1904 } };
  return XLSX.write(book, { type: 'buffer', bookType });
}

/** The real backend on native DuckDB, closed when the test file ends, with shorthands for what tests do most. */
export function tieout(options = {}) {
  const session = new Session(options);
  afterAll(() => session.close());
  return helpers(session);
}

function helpers(session) {
  const call = (method, request = {}) => session.call(method, request);

  /** Content is text, bytes, `{ name, content }`, or a list of those. */
  async function uploads(given, fallbackName = 'file.csv') {
    const all = [];
    for (const item of Array.isArray(given) ? given : [given]) {
      const file = await session.store.receive(Readable.from([Buffer.from(item.content ?? item)]));
      session.backend.workspace.accept(file);
      all.push({ name: item.name ?? fallbackName, file });
    }
    return all;
  }

  const page = (view) => call('page', { view, from: 0, to: 1e9 });
  const cellsOf = ({ about, rows }) => rows.map((row) => row.slice(about.length));

  async function read(content, reading = {}) {
    const { draft, files, fields } = await call('tryReading', { uploads: await uploads(content), reading });
    const all = await page({ table: { draft } });
    const describe = () => call('describeFields', { draft });
    return { fields, rows: cellsOf(all), lines: all.rows.map(([line]) => line), account: files[0], files, describe };
  }

  let runs = 0;
  /** Runs operations on files named by their datasets, in a DTP of its own unless it is given a name. */
  async function run(datasets, operations, { values = undefined, reading = undefined, ...dtp } = {}) {
    const loads = [];
    const tag = dtp.name ? '' : `${++runs}`;
    for (const [dataset, content] of Object.entries(datasets))
      loads.push({ dataset, uploads: await uploads(content, `${dataset}.csv`), reading });
    if (tag) for (const { name } of (await call('overview')).datasets) await call('deleteDataset', { dataset: name });
    const audit = await call('run', {
      dtp: { name: `Test ${tag}`, operations: [operations].flat(), ...dtp },
      loads,
      parameters: values,
    });
    const last = audit.operations.findLast(({ status }) => status !== 'skipped');
    const found = last.anomalies.length
      ? await page({ findings: { audit: audit.run, operation: last.index, set: 0 }, show: 'rows' })
      : undefined;
    const result = audit.results.at(-1);
    if (tag) {
      const { dtps, runs: earlier } = await call('overview');
      for (const { id } of dtps) await call('deleteDtp', { id });
      await call('deleteRuns', { runs: earlier.map(({ number }) => number).filter((number) => number !== audit.run) });
    }
    return {
      ...last,
      audit,
      text: last.messages.join(' '),
      found: found && cellsOf(found),
      foundLines: found?.rows.map((row) => row[2]),
      findings: found,
      kept: result && cellsOf(await page({ table: { audit: audit.run, dataset: result.dataset } })),
    };
  }

  const pairs = (fields, more) =>
    fields.map((field) => (typeof field === 'string' ? { target: field, source: field, ...more } : field));
  const missing = (T, S, fields, { ignore = undefined, ...settings } = {}, options = {}) =>
    run(
      { T, S },
      { operation: 'check-missing-keys', target: 'T', source: 'S', match: pairs(fields, { ignore }), ...settings },
      options,
    );
  const dedupe = (T, keys, sort = undefined, settings = {}, options = {}) =>
    run({ T }, { operation: 'delete-multiple-keys', target: 'T', keys, sort, ...settings }, options);

  const download = async (method, request) => readFileSync(session.store.path((await call(method, request)).file));
  const dataset = async (name) => cellsOf(await page({ table: { dataset: name } }));

  const add = async (name, content, reading = undefined) =>
    call('addDataset', { name, uploads: await uploads(content, `${name}.csv`), reading });
  const load = async (dataset, content, more = {}) => ({
    dataset,
    uploads: await uploads(content, `${dataset}.csv`),
    ...more,
  });

  return { session, call, add, load, uploads, page, read, run, missing, dedupe, download, dataset };
}

/** Like `tieout`, but for one test. */
export function fresh(options = {}) {
  const session = new Session(options);
  onTestFinished(() => session.close());
  return helpers(session);
}

/** Unpacks a zip into a folder that lasts for one test. Returns how to name a file in it. */
export function unpacked(zip) {
  const path = scratchFolder();
  for (const [name, content] of Object.entries(unzipSync(zip)).filter(([each]) => !each.endsWith('/'))) {
    mkdirSync(dirname(path(name)), { recursive: true });
    path(name, content);
  }
  return path;
}

/** A folder that lasts for one test. Returns how to name a file in it, written if content is given. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'tieout-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return (name, content = undefined) => {
    if (content !== undefined) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
}

export const BIN = 'dist/cli/tieout.js';

/** The built `tieout`, with its output parsed if it was asked for as JSON. */
export function cli(args, env = {}) {
  const result = spawnSync(process.execPath, [BIN, ...args], {
    encoding: 'utf8',
    env: { ...process.env, ...env },
    maxBuffer: 1e8,
  });
  return { ...result, json: args.includes('--json') ? JSON.parse(result.stdout) : undefined };
}
