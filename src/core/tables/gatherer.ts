import { type Job, unlessCancelled } from '../job';
import { type Files, readWhole } from '../store';
import { type Learnt, runPass } from './passes';
import { bodyOf, type Field, type Table } from './table';

/** How long a pass that nobody waits for goes on, in case the next preview or the run wants it. */
const GRACE_MS = 1000;
const IDLE_MS = 50;
/** What is held beyond the passes that the latest job used. */
const HELD_BYTES = 400e6;

interface Running {
  done: Promise<Learnt>;
  controller: AbortController;
  waiting: Set<Job>;
  lastJob: Job;
  /** Known once it has finished. */
  bytes?: number;
}

interface Wanted {
  /** Fields to be typed. */
  shapes?: Field[];
  hashes?: Field[];
  /** Fields of one body. With these, `shapes` may name only them, and `hashes` none. */
  distinct?: Field[];
}

export const columnsOf = (fields: readonly Field[]): number[] =>
  [...new Set(fields.map(({ column }) => column))].sort((a, b) => a - b);

const sizeOf = ({ extract, positions, hashes }: Learnt) =>
  [...Object.values(extract.contents()), positions, ...hashes.map((each) => each.hashes)].reduce<number>(
    (sum, array) => sum + (ArrayBuffer.isView(array) ? array.byteLength : 0),
    1e5,
  );

/**
 * Learns what it can of fields from their bytes, in one pass over each body, so that the engine is given few rows.
 * That is quicker than loading them all, and needs far less memory. What was learnt is kept for the next preview.
 */
export class Gatherer {
  /** By what was learnt of which columns: the pass, and the place in its results. */
  private readonly held = new Map<string, { pass: Running; at: number }>();

  constructor(private readonly files: Files) {}

  async gather(table: Table, { shapes = [], hashes = [], distinct = [] }: Wanted, job: Job) {
    const kept = distinct.length && table.kept ? await readWhole(this.files, table.kept) : undefined;
    const keyOf = (kind: string, field: Field) => `${kind} ${bodyOf(table, field).file} ${field.column}`;
    const distinctKey =
      distinct[0] && `distinct ${bodyOf(table, distinct[0]).file} ${columnsOf(distinct)} ${table.kept}`;
    for (const [place, body] of table.bodies.entries()) {
      const [newShapes = [], newHashes = []] = Object.entries({ shapes, hashes }).map(([kind, fields]) =>
        fields.filter((field) => field.body === place && !this.held.has(keyOf(kind, field))),
      );
      const newDistinct = distinct[0]?.body === place && !this.held.has(distinctKey as string) ? distinct : [];
      const columns = columnsOf([...newShapes, ...newHashes, ...newDistinct]);
      if (columns.length === 0) continue;
      const pass = this.start(
        {
          body,
          columns,
          shapes: newShapes.map(({ column }) => column),
          hashes: newHashes.map(({ column }) => column),
          distinct: newDistinct.length ? { kept } : undefined,
        },
        job,
      );
      for (const [at, field] of newShapes.entries()) this.held.set(keyOf('shapes', field), { pass, at });
      for (const [at, field] of newHashes.entries()) this.held.set(keyOf('hashes', field), { pass, at });
      if (newDistinct.length) this.held.set(distinctKey as string, { pass, at: 0 });
    }

    const waits = new Map<Running, Promise<Learnt>>();
    const learnt = async <T>(key: string, pick: (all: Learnt, at: number) => T | undefined) => {
      const { pass, at } = this.held.get(key) as { pass: Running; at: number };
      if (!waits.has(pass)) waits.set(pass, this.wait(pass, job));
      return pick(await (waits.get(pass) as Promise<Learnt>), at) as T;
    };
    const found = await Promise.all([
      Promise.all(shapes.map((field) => learnt(keyOf('shapes', field), (all, at) => all.shapes[at]))),
      Promise.all(hashes.map((field) => learnt(keyOf('hashes', field), (all, at) => all.hashes[at]))),
      distinctKey ? learnt(distinctKey, (all) => all) : undefined,
    ]);
    return { shapes: found[0], hashes: found[1], distinct: found[2] };
  }

  private start(wanted: Parameters<typeof runPass>[1], lastJob: Job): Running {
    const [controller, waiting] = [new AbortController(), new Set<Job>()];
    const shared: Job = {
      signal: controller.signal,
      report: (progress) => waiting.forEach((job) => void job.report(progress)),
    };
    // With nobody waiting, whatever the user asked for in its place goes first.
    const pace = async () =>
      void (waiting.size === 0 && (await new Promise((resolve) => setTimeout(resolve, IDLE_MS))));
    const pass: Running = { done: runPass(this.files, wanted, shared, pace), controller, waiting, lastJob };
    pass.done.then(
      (learnt) => {
        pass.bytes = sizeOf(learnt);
        this.trim(pass.lastJob);
      },
      () => this.forget(pass),
    );
    return pass;
  }

  private async wait(pass: Running, job: Job): Promise<Learnt> {
    pass.lastJob = job;
    pass.waiting.add(job);
    try {
      return await unlessCancelled(pass.done, job);
    } catch (error) {
      setTimeout(() => pass.waiting.size === 0 && pass.bytes === undefined && this.forget(pass), GRACE_MS);
      throw error;
    } finally {
      pass.waiting.delete(job);
    }
  }

  private forget(pass: Running): void {
    pass.controller.abort();
    for (const [key, item] of this.held) if (item.pass === pass) this.held.delete(key);
  }

  private trim(latest: Job): void {
    let bytes = 0;
    for (const pass of [...new Set([...this.held.values()].map((item) => item.pass))].reverse()) {
      if (pass.lastJob === latest || pass.bytes === undefined) continue;
      bytes += pass.bytes;
      if (bytes > HELD_BYTES) this.forget(pass);
    }
  }
}
