// Remembers what passes have found, and runs one for whatever is asked that none has. Files never change, so nothing
// here goes out of date. It is filed under the files and their rules, so that a file's first pass can serve the table
// that is made of it afterwards.

import type { Job } from '../../base/job';
import type { Files } from '../../base/store';
import { converter } from '../../values/conversion';
import { NULL_MARKER } from '../../values/formats';
import { type Body, segmentsOf } from '../body';
import { mergeShapes, type Shapes } from './cell-shapes';
import { type Extract, entriesAt, entriesOfRows, withColumns } from './extract';
import type { Hashes } from './key-hashes';
import type { Distinct } from './key-table';
import type { NewFile } from './line-check';
import { type Findable, ruleOf, type Scanned } from './part';
import { type CheckedLines, cellsOfRows, loadingLabel, type PassResult, runPass } from './pass';
import type { SimpleNumbers } from './simple-numbers';
import { buffersIn } from './threads';

/** What is held beyond what the latest job has used. */
const HELD_BYTES = 400e6;

interface Held {
  value: Promise<unknown>;
  lastJob: Job;
  bytes: number;
}

const fileKey = ({ file, separator, width, firstLine, encoding }: Scanned) =>
  [file, separator, width, firstLine, encoding].join(' ');
const ownKey = (kind: 'shapes' | 'numbers', file: Scanned, column: number) =>
  `${kind} ${fileKey(file)} ${ruleOf(file, column).column}`;

function columnKey(scanned: Scanned[], at: number): string {
  const rules = scanned.map((file) => {
    const { column, text, nulls = [], conversion } = ruleOf(file, at);
    return [fileKey(file), column, text, nulls, conversion];
  });
  return JSON.stringify(rules);
}

const SEPARATOR = '\n';
const sharedKey = (kind: 'hashes' | 'distinct' | 'cells', scanned: Scanned[], columns: number[]) =>
  [kind, ...columns.map((column) => columnKey(scanned, column))].join(SEPARATOR);

export class PassCache {
  private readonly held = new Map<string, Held>();

  constructor(private readonly files: Files) {}

  /** Starts one pass for all that is wanted and not held. The methods below wait for it. */
  start(scanned: Scanned[], wanted: Findable, label: string, job: Job): void {
    const lacks = (key: string) => !this.holds(key, job);
    const { distinct = [], cells = [] } = wanted;
    const shared = {
      hashes: [...new Set(wanted.hashes)].filter((column) => lacks(sharedKey('hashes', scanned, [column]))),
      distinct: distinct.length && lacks(sharedKey('distinct', scanned, distinct)) ? distinct : [],
      cells: cells.length && !this.keeping(scanned, cells, job) ? cells : [],
    };
    const ownOf = (kind: 'shapes' | 'numbers', among: Scanned[]) =>
      [...new Set(wanted[kind])].filter((column) => among.some((file) => lacks(ownKey(kind, file, column))));
    const isNeeded = (file: Scanned) =>
      Object.values(shared).some(({ length }) => length > 0) ||
      ('header' in file && lacks(`lines ${fileKey(file)}`)) ||
      ownOf('shapes', [file]).length + ownOf('numbers', [file]).length > 0;
    const files = scanned.filter(isNeeded);
    const own = { shapes: ownOf('shapes', files), numbers: ownOf('numbers', files) };
    if (files.length === 0 && scanned.length > 0) return;

    const pass = runPass(this.files, files, { ...shared, ...own }, label, job);
    const hold = (key: string, pick: (result: PassResult) => unknown) =>
      lacks(key) && this.hold(key, pass.then(pick), job);
    for (const [at, file] of files.entries()) {
      if ('header' in file) hold(`lines ${fileKey(file)}`, (result) => result.files[at]?.lines);
      for (const kind of ['shapes', 'numbers'] as const)
        for (const [place, column] of own[kind].entries())
          hold(ownKey(kind, file, column), (result) => result.files[at]?.[kind][place]);
    }
    for (const [at, column] of shared.hashes.entries())
      hold(sharedKey('hashes', files, [column]), (result) => result.hashes?.[at]);
    for (const kind of ['distinct', 'cells'] as const)
      if (shared[kind].length) hold(sharedKey(kind, files, shared[kind]), (result) => result[kind]);
  }

  /** The same, for a table's body. */
  prepare(body: Body, wanted: Findable, job: Job): void {
    this.start(segmentsOf(body), wanted, loadingLabel(body.rowCount), job);
  }

  /** Nothing if the file is not regular. */
  lines(file: NewFile, label: string, job: Job): Promise<CheckedLines | undefined> {
    this.start([file], {}, label, job);
    return this.recall(`lines ${fileKey(file)}`);
  }

  /** For each segment, the shapes of a column as its file spells them. */
  spelledShapes(body: Body, column: number, job: Job): Promise<Shapes[]> {
    this.prepare(body, { shapes: [column] }, job);
    return Promise.all(segmentsOf(body).map((file) => this.recall<Shapes>(ownKey('shapes', file, column))));
  }

  async shapes(body: Body, column: number, job: Job): Promise<Shapes> {
    const spelled = await this.spelledShapes(body, column, job);
    return mergeShapes(
      segmentsOf(body).map((file, at) => {
        const [{ text, nulls, conversion }, { firstRow, rowCount }, own] = [
          ruleOf(file, column),
          file,
          spelled[at] as Shapes,
        ];
        if (text !== undefined)
          return { firstRow, shapes: { cells: rowCount ? [[0, text, rowCount]] : [], hidesDigits: false } };
        // A NULL marker such as `999`, or a date such as 20261231, may hide among the digits.
        const isHidden =
          own.hidesDigits && (nulls?.some((marker) => /\d/.test(marker)) || (conversion && 'days' in conversion));
        const isWord = nulls?.some((marker) => !new RegExp(`^${NULL_MARKER}$`).test(marker));
        const cells = isHidden || isWord ? undefined : own.cells?.filter(([, cell]) => !nulls?.includes(cell));
        return { firstRow, shapes: { ...own, cells }, change: converter(conversion) };
      }),
    );
  }

  /** For each segment. */
  numbers(body: Body, column: number, job: Job): Promise<SimpleNumbers[]> {
    this.prepare(body, { numbers: [column] }, job);
    return Promise.all(segmentsOf(body).map((file) => this.recall<SimpleNumbers>(ownKey('numbers', file, column))));
  }

  hashes(body: Body, column: number, job: Job): Promise<Hashes> {
    this.prepare(body, { hashes: [column] }, job);
    return this.recall(sharedKey('hashes', segmentsOf(body), [column]));
  }

  distinct(body: Body, columns: number[], job: Job): Promise<Distinct> {
    this.prepare(body, { distinct: columns }, job);
    return this.recall(sharedKey('distinct', segmentsOf(body), columns));
  }

  /** The cells of some rows, which ascend. The files are read only if no pass has kept those columns. */
  async cells(body: Body, columns: number[], rows: Int32Array, job: Job): Promise<Extract> {
    const kept = this.keeping(segmentsOf(body), columns, job);
    if (!kept) return cellsOfRows(this.files, body, columns, rows, job);
    const found = await this.recall<Distinct | Extract[]>(kept.key);
    if (Array.isArray(found)) return withColumns(entriesOfRows(found, rows), kept.places);
    const positions = rows.map((row) => found.positions[row] as number);
    return withColumns(entriesAt(found.keys, positions, rows), kept.places);
  }

  /** What is held that has every row's cells of these columns, and the places of those among its own. */
  private keeping(scanned: Scanned[], columns: number[], job: Job): { key: string; places: number[] } | undefined {
    const wanted = columns.map((column) => columnKey(scanned, column));
    for (const key of this.held.keys()) {
      const [kind, ...own] = key.split(SEPARATOR);
      const places = wanted.map((column) => own.indexOf(column));
      if ((kind === 'distinct' || kind === 'cells') && !places.includes(-1) && this.holds(key, job))
        return { key, places };
    }
    return undefined;
  }

  /** A pass ends with the job that started it, so what that one left unfinished is not held. */
  private holds(key: string, job: Job): boolean {
    const held = this.held.get(key);
    if (held?.bytes) held.lastJob = job;
    return !!held && (held.bytes > 0 || !held.lastJob.signal.aborted);
  }

  private recall<T>(key: string): Promise<T> {
    return (this.held.get(key) as Held).value as Promise<T>;
  }

  private hold(key: string, value: Promise<unknown>, lastJob: Job): void {
    const held: Held = { value, lastJob, bytes: 0 };
    const forget = () => this.held.get(key) === held && this.held.delete(key);
    this.held.set(key, held);
    value.then((found) => {
      held.bytes = buffersIn(found).reduce((sum, { byteLength }) => sum + byteLength, 10_000);
      if (held.bytes > 1e6 || this.held.size % 1000 === 0) this.trim(lastJob);
    }, forget);
  }

  private trim(latest: Job): void {
    let bytes = 0;
    for (const [key, held] of [...this.held].reverse()) {
      if (held.lastJob === latest) continue;
      bytes += held.bytes;
      if (bytes > HELD_BYTES) this.held.delete(key);
    }
  }
}
