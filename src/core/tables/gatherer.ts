import { CellShapes } from '../fields/cell-shapes';
import { type Job, unlessCancelled } from '../job';
import { KeyHashes } from '../matching/key-hashes';
import { type Files, readWhole } from '../store';
import { type Spans, scanCells } from './cell-spans';
import { DistinctRows } from './distinct-rows';
import { bodyOf, type Field, type Table } from './table';

/** How long a pass that nobody waits for goes on, in case the next preview or the run wants it. */
const GRACE_MS = 1000;
const IDLE_MS = 50;
/** What is held of rows, beyond the latest pass. */
const HELD_BYTES = 400e6;

interface Pass {
  done: Promise<void>;
  controller: AbortController;
  waiting: Set<Job>;
  finished?: boolean;
}

export interface Wanted {
  /** Fields to be typed. */
  shapes?: Field[];
  hashes?: Field[];
  /** Fields of one body. With these, `shapes` may name only them, and `hashes` none. */
  distinct?: Field[];
}

type Held = CellShapes | KeyHashes | DistinctRows;

export const columnsOf = (fields: readonly Field[]): number[] =>
  [...new Set(fields.map(({ column }) => column))].sort((a, b) => a - b);

/**
 * Learns what it can of fields from their bytes, in one pass over each body, so that the engine is given few rows.
 * That is several times faster than loading them all, and needs little memory.
 */
export class Gatherer {
  private readonly held = new Map<string, { value: Held; pass: Pass; bytes: number }>();

  constructor(private readonly files: Files) {}

  async gather(table: Table, { shapes = [], hashes = [], distinct = [] }: Wanted, job: Job) {
    const kept = distinct.length && table.kept ? await readWhole(this.files, table.kept) : undefined;
    const keyOf = (kind: string, field: Field) => `${kind} ${bodyOf(table, field).file} ${field.column}`;
    const distinctKey = distinct[0] && `${keyOf('distinct', distinct[0])} ${columnsOf(distinct)} ${table.kept}`;
    for (const [at, body] of table.bodies.entries()) {
      const fresh = (kind: string, fields: Field[]) =>
        fields.filter((field) => field.body === at && !this.held.has(keyOf(kind, field)));
      const makers = [
        ...fresh('shapes', shapes).map((field) => ({
          key: keyOf('shapes', field),
          field,
          value: new CellShapes(body),
          bytes: 2e5,
        })),
        ...fresh('hashes', hashes).map((field) => ({
          key: keyOf('hashes', field),
          field,
          value: new KeyHashes(body),
          bytes: body.rowCount * 4,
        })),
      ];
      const rows =
        distinct[0]?.body === at && !this.held.has(distinctKey as string)
          ? new DistinctRows(body.rowCount, kept)
          : undefined;
      if (makers.length === 0 && !rows) continue;
      const columns = columnsOf([...makers.map(({ field }) => field), ...(rows ? distinct : [])]);
      const [controller, waiting] = [new AbortController(), new Set<Job>()];
      const shared: Job = {
        signal: controller.signal,
        report: (progress) => waiting.forEach((each) => void each.report(progress)),
      };
      const take = (spans: Spans) => {
        for (const { field, value } of makers) value.take(spans, columns.indexOf(field.column));
      };
      const visit = async (spans: Spans) => {
        // With nobody waiting, whatever the user asked for in its place goes first.
        if (waiting.size === 0) await new Promise((resolve) => setTimeout(resolve, IDLE_MS));
        if (rows) rows.take(spans);
        else take(spans);
      };
      const done = scanCells(this.files, body, { columns }, shared, visit).then(() => {
        for (const spans of rows?.extract.spans(columns.length) ?? []) take(spans);
      });
      const pass: Pass = { done, controller, waiting };
      done.then(
        () => Object.assign(pass, { finished: true }),
        () => this.forget(pass),
      );
      for (const { key, value, bytes } of makers) this.held.set(key, { value, pass, bytes });
      if (rows) this.held.set(distinctKey as string, { value: rows, pass, bytes: body.rowCount * 24 });
    }

    const keys = [
      ...shapes.map((field) => keyOf('shapes', field)),
      ...hashes.map((field) => keyOf('hashes', field)),
      ...(distinctKey ? [distinctKey] : []),
    ];
    const found = new Map(keys.map((key) => [key, this.held.get(key) as { value: Held; pass: Pass }]));
    this.trim(keys);
    await Promise.all([...new Set([...found.values()].map(({ pass }) => pass))].map((pass) => this.wait(pass, job)));
    return {
      shapes: shapes.map((field) => found.get(keyOf('shapes', field))?.value as CellShapes),
      hashes: hashes.map((field) => found.get(keyOf('hashes', field))?.value as KeyHashes),
      distinct: found.get(distinctKey ?? '')?.value as DistinctRows | undefined,
    };
  }

  private async wait(pass: Pass, job: Job): Promise<void> {
    pass.waiting.add(job);
    try {
      await unlessCancelled(pass.done, job);
    } catch (error) {
      setTimeout(() => {
        if (pass.waiting.size > 0 || pass.finished) return;
        this.forget(pass);
        pass.controller.abort();
      }, GRACE_MS);
      throw error;
    } finally {
      pass.waiting.delete(job);
    }
  }

  private forget(pass: Pass): void {
    for (const [key, item] of this.held) if (item.pass === pass) this.held.delete(key);
  }

  private trim(inUse: string[]): void {
    let bytes = 0;
    for (const [key, item] of [...this.held].reverse()) {
      bytes += item.bytes;
      if (bytes > HELD_BYTES && !inUse.includes(key)) this.held.delete(key);
    }
  }
}
