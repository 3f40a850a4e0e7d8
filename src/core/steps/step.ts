import { EngineError } from '../base/engine';
import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import type { Wanted } from '../planner/prepare';
import { narrowed, prepare } from '../planner/prepare';
import { Assumptions, type UnsettledIn } from '../query/assumptions';
import type { Loaded } from '../query/dataset-sql';
import { explainDoubt } from '../query/field-notes';
import type { RemoteExecutor } from '../query/remote';
import { Scope } from '../query/scope';
import type { Services } from '../query/services';
import { firstCellsOf } from '../tables/rows';
import type { Table } from '../tables/table';
import { Datasets } from './datasets';
import type { Use } from './use';
import { fieldsOfUse } from './use';

function sameItems(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || a === null) return a === b;
  const [left, right] = [a as ArrayLike<unknown>, b as ArrayLike<unknown>];
  return left.length === right.length && Array.prototype.every.call(left, (item, at) => sameItems(item, right[at]));
}

/** The error as a `Refusal`, if it means that a formula is invalid or failed on a cell. Otherwise undefined. */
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
  /** The server on which the operation runs. Absent if it runs on the local engine. */
  readonly remote?: RemoteExecutor;

  constructor(
    private readonly setting: Pick<Step, 'services' | 'datasets' | 'parameters' | 'job'> &
      Partial<Pick<Step, 'today' | 'remote'>>,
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
      remote: this.remote,
    } = setting);
    this.files = this.services.files;
  }

  /** A step over tables that are not the run's datasets, such as a query's result. */
  over(tables: { name: string; table: Table }[], remote?: RemoteExecutor): Step {
    const { run, keyRegistry: ledger } = this.datasets;
    return new Step({
      ...this.setting,
      remote,
      datasets: new Datasets(new Map(tables.map(({ name, table }) => [name, table])), run, ledger),
    });
  }

  /** A copy of this step that is also cancelled when `signal` aborts. */
  until(signal: AbortSignal): Step {
    const job = { report: this.job.report, signal: AbortSignal.any([this.job.signal, signal]) };
    return new Step({ ...this.setting, job }, this.statements);
  }

  /** The same step, with some of its loaded sides cut down to the given rows. */
  async only(rows: Record<string, Int32Array | undefined>, statements: string[] = []): Promise<Step> {
    const loaded = new Map(this.loaded);
    for (const [key, whole] of this.loaded) {
      const wanted = rows[key];
      if (wanted) loaded.set(key, await narrowed(this.services, whole, wanted, this.job));
    }
    return new Step(this.setting, statements, loaded);
  }

  /**
   * A scope that takes each unsettled field in its first notation, unless `assumptions` say otherwise. Work that
   * decides a verdict must use `settle`, which tries the other notations too.
   */
  scope(assumptions = new Assumptions()): Scope {
    const { services, job, parameters, loaded } = this;
    const context = { loader: services.loader, job, parameters, loaded };
    return this.remote?.scope(this.files, context, assumptions) ?? new Scope(context, assumptions);
  }

  /** Loads and types the fields that `uses` names, and no others. */
  async load(uses: Record<string, Use>): Promise<void> {
    const wanted: Wanted[] = [];
    for (const [key, use] of Object.entries(uses)) {
      const alias = key === 'target' ? 'target' : 'source';
      const table = this.datasets.table(use.dataset, alias);
      wanted.push(fieldsOfUse(use, alias, table, use.ifPresent ? await firstCellsOf(this.files, table) : new Map()));
    }
    if (!this.remote && wanted.some(({ table }) => table.remote))
      throw new Error('A remote dataset holds only a sample here.');
    const loaded = this.remote
      ? wanted.map((each) => ({ ...each, rows: () => '', profiles: new Map() }))
      : await prepare(this.services, wanted, this.job);
    for (const [at, key] of Object.keys(uses).entries()) this.loaded.set(key, loaded[at] as Loaded);
  }

  /**
   * Works out `compute`. If it used an unsettled field, works it out under the other notations too, and asks the user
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
      // If the formulas fail under a notation, the user cannot have meant it, so it raises no question.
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
