import { EngineError } from '../engine';
import { explainDoubt } from '../fields/notes';
import type { Profile } from '../fields/profile';
import type { Job } from '../job';
import type { Use } from '../operations/operation';
import { Refusal } from '../problem';
import type { Services } from '../services';
import { fieldsInFormula, formulasOf } from '../sql/formula';
import type { Files } from '../store';
import { type FirstCells, firstCellsOf } from '../tables/rows';
import {
  type Field,
  fieldNames,
  findField,
  inOneBody,
  markField,
  requireField,
  rivalField,
  type Table,
  userFields,
} from '../tables/table';
import { TrinoScope } from '../trino/scope';
import { Assumptions, type UnsettledIn } from './assumptions';
import { Datasets } from './datasets';
import { Scope } from './scope';
import type { Loaded } from './side';

function sameItems(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || a === null) return a === b;
  const [left, right] = [a as ArrayLike<unknown>, b as ArrayLike<unknown>];
  return left.length === right.length && Array.prototype.every.call(left, (item, at) => sameItems(item, right[at]));
}

/** A formula that cannot be bound, or that fails on a cell. */
function formulaFailure(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error.problem.code === 'formula' ? error : undefined;
  if (!(error instanceof EngineError) || !/Conversion|Invalid Input|Out of Range/.test(error.kind)) return undefined;
  return new Refusal(
    'formula',
    `A formula failed on one of the rows: ${error.message.split('\n')[0]?.replace(/ when casting.*/, '')}`,
  );
}

/** All that a running operation can see and do. */
export class Step {
  readonly files: Files;

  readonly services: Services;
  readonly datasets: Datasets;
  readonly parameters: ReadonlyMap<string, string>;
  readonly job: Job;
  /** The day against which exceptions expire. */
  readonly today: string;
  /** The connection on which it runs, if not here. */
  readonly trino?: string;

  constructor(
    private readonly setting: Pick<Step, 'services' | 'datasets' | 'parameters' | 'job'> &
      Partial<Pick<Step, 'today' | 'trino'>>,
    /** SQL that led to the outcome, for the audit. */
    readonly statements: string[] = [],
    private readonly loaded = new Map<string, Loaded>(),
  ) {
    ({
      services: this.services,
      datasets: this.datasets,
      parameters: this.parameters,
      job: this.job,
      today: this.today = '',
      trino: this.trino,
    } = setting);
    this.files = this.services.files;
  }

  /** A step over tables that are not the run's datasets, such as a query's result. */
  over(tables: { name: string; table: Table }[], trino?: string): Step {
    const { run, ledger } = this.datasets;
    return new Step({
      ...this.setting,
      trino,
      datasets: new Datasets(new Map(tables.map(({ name, table }) => [name, table])), run, ledger),
    });
  }

  /** The same step, but `signal` also ends it. */
  until(signal: AbortSignal): Step {
    const job = { report: this.job.report, signal: AbortSignal.any([this.job.signal, signal]) };
    return new Step({ ...this.setting, job }, this.statements);
  }

  /** The same step, with some of its loaded sides cut down to the given rows. */
  async only(rows: Record<string, Int32Array | undefined>, statements: string[] = []): Promise<Step> {
    const { loader } = this.services;
    const loaded = new Map(this.loaded);
    for (const [key, side] of this.loaded) {
      const [wanted, fields] = [rows[key], [...side.profiles.keys()]];
      if (!wanted) continue;
      const sql = side.positions
        ? (await loader.distinctRows(side.table, fields, this.job, wanted)).rows
        : await loader.someRows(side.table, fields, wanted, this.job);
      loaded.set(key, { ...side, rows: sql });
    }
    return new Step(this.setting, statements, loaded);
  }

  /** For work that decides no verdict, and so may take each unsettled field in its first reading. */
  scope(assumptions = new Assumptions()): Scope {
    const { services, job, parameters, loaded } = this;
    const context = { engine: services.engine, job, parameters, loaded };
    return this.trino
      ? new TrinoScope(services.databases, this.trino, context, assumptions)
      : new Scope(context, assumptions);
  }

  /** Loads and types the fields that `uses` names, and no others. */
  async load(uses: Record<string, Use>): Promise<void> {
    const { loader, profiler } = this.services;
    const looks = new Map<Use, FirstCells>();
    for (const use of Object.values(uses).filter(({ ifPresent }) => ifPresent))
      looks.set(use, await firstCellsOf(this.files, this.datasets.table(use.dataset)));
    const sides = Object.entries(uses).map(([key, use]) => {
      const firstCells = looks.get(use) ?? new Map();
      const alias = key === 'target' ? 'target' : 'source';
      const table = this.datasets.table(use.dataset, alias);
      const require = (name: string) => requireField(table, use.dataset, name);
      const formulaFields = [
        ...new Set(
          formulasOf(use, fieldNames(table)).flatMap((formula) => fieldsInFormula(formula, alias, fieldNames(table))),
        ),
      ].map(require);
      const optional = use.ifPresent?.(firstCells).flatMap((name) => findField(table, name) ?? []) ?? [];
      const all = use.allFields ? userFields(table) : [];
      const named = [
        ...new Set([
          ...(use.fields ?? []).map(require),
          ...formulaFields,
          ...optional,
          ...all,
          ...[markField(table) ?? []].flat(),
        ]),
      ];
      const fields = [...named, ...named.flatMap((field) => rivalField(field) ?? [])];
      const hashed = use.hashed === 'all' ? all : use.hashed?.map(require);
      const rows = use.rows === 'distinct' && !inOneBody(fields) ? undefined : use.rows;
      const expected = new Map([...(use.expected ?? [])].map(([name, kind]) => [require(name), kind]));
      return { key, alias, dataset: use.dataset, table, formulaFields, firstCells, fields, hashed, rows, expected };
    });
    if (this.trino) {
      for (const { key, ...side } of sides) this.loaded.set(key, { ...side, rows: '', profiles: new Map() });
      return;
    }
    if (sides.some(({ table }) => table.remote)) throw new Error('A dataset on Trino holds only a sample here.');
    // Passes over the files start now, and go on while the engine loads what it needs whole.
    const passes = Promise.all(
      sides.map(({ table, fields, hashed, rows }) =>
        loader.gatherer.gather(
          table,
          { shapes: fields, hashes: hashed, distinct: rows === 'distinct' ? fields : [] },
          this.job,
        ),
      ),
    );
    passes.catch(() => {});
    for (const { key, fields, hashed, rows, expected, ...side } of sides.sort(
      (a, b) => Number(!!a.rows) - Number(!!b.rows),
    )) {
      await loader.load(side.table, rows ? [] : fields, this.job);
      await profiler.prepare(side.table, fields, this.job);
      const profiles = new Map<Field, Profile>();
      for (const field of fields)
        profiles.set(field, await profiler.profile(side.table, field, this.job, expected.get(field)));
      const loaded =
        rows === 'distinct'
          ? await loader.distinctRows(side.table, fields, this.job)
          : { rows: rows ? '' : loader.rows(side.table, fields) };
      this.loaded.set(key, { ...side, profiles, ...loaded });
    }
    await passes;
  }

  /**
   * Works out `compute`. If it used an unsettled field, works it out under the other readings too, and asks the user
   * when `outcome`, such as the rows found, is not the same under all of them.
   */
  async settle<T>(compute: (scope: Scope) => Promise<T>, outcome: (result: T) => ArrayLike<unknown>): Promise<T> {
    const attempt = async (assumptions: Assumptions) => {
      const scope = this.scope(assumptions);
      try {
        return { result: await compute(scope), scope };
      } catch (error) {
        const failure = formulaFailure(error);
        if (failure) return { failure };
        throw error;
      }
    };
    const assumptions = new Assumptions();
    const first = await attempt(assumptions);
    for (const { assumptions: other, about } of assumptions.alternatives()) {
      const second = await attempt(other);
      // A reading under which the formulas fail is not the one that they were written for.
      if (second.failure) continue;
      if (first.failure || !sameItems(outcome(first.result), outcome(second.result))) throw await this.question(about);
    }
    if (first.failure) throw first.failure;
    this.statements.push(...first.scope.statements);
    return first.result;
  }

  private async question(unsettled: UnsettledIn): Promise<Refusal> {
    const { dataset, field } = unsettled;
    const { sentence, ...question } = await explainDoubt(this.files, unsettled);
    return new Refusal(
      'unsettled',
      `In ${dataset}, ${sentence} The result depends on it, so choose how to read this field.`,
      {
        place: { dataset, field: field.name, line: question.cells[0]?.line },
        question: { dataset, field: field.name, ...question },
      },
    );
  }
}
