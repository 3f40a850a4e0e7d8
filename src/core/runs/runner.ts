import type { Job } from '../base/job';
import { Refusal, toProblem } from '../base/problem';
import { count, findName, plural, quoted } from '../base/words';
import type { Outcome } from '../operations/definition/operation';
import { definitionOf, type Operation, titleOf } from '../operations/registry';
import type { Services } from '../query/services';
import { bindParameters, type ParameterValues } from '../sql/parameters';
import type { Datasets } from '../steps/datasets';
import { Step } from '../steps/step';
import type { Audit, OperationAudit, Status } from './audit';
import type { Dtp } from './dtp';
import { placeOperation } from './placement';

export interface Performed {
  audit: Omit<Audit, 'inputs'>;
  /** The DTP's operations, with what they should remember. */
  operations: Operation[];
}

function verdictOf(steps: OperationAudit[], status: Status, stoppedBy?: OperationAudit): string {
  const decisive = steps.filter((step) => step.status === status);
  const [first] = decisive as [OperationAudit];
  if (stoppedBy) return `${stoppedBy.messages[0]} This stopped the run, so no dataset was changed.`;
  if (steps.length === 1 || status === 'cancelled' || (status === 'warning' && decisive.length === 1))
    return first.messages[0] ?? '';
  if (status === 'error') return `${first.title} could not run, so no dataset was changed. ${first.messages[0]}`;
  if (status === 'warning') return `${count(decisive.length)} of ${plural(steps.length, 'operation')} found anomalies.`;
  const accepted = steps.some(({ counts }) => counts.acceptedRows);
  const deleted = steps.reduce((sum, { counts }) => sum + (counts.deletedRows ?? 0), 0);
  const outcome = deleted
    ? `deleted ${plural(deleted, 'row')}`
    : `found no anomaly${accepted ? ' but what was accepted' : ''}`;
  return `All ${plural(steps.length, 'operation')} ran, and ${outcome}.`;
}

/** The values of a DTP's parameters. Only those that an enabled operation uses need one. */
export function parametersOf({ parameters = {}, operations }: Dtp, given: ParameterValues | undefined) {
  const enabled = operations.filter(({ disabled }) => !disabled);
  const dated = enabled.some((operation) => 'exceptions' in operation && operation.exceptions);
  const settings = JSON.stringify(enabled);
  const isUsed = (name: string) => settings.includes(`\${${name}}`) || (dated && !!findName([name], 'AS_OF'));
  return bindParameters(parameters, given, Object.keys(parameters).filter(isUsed));
}

/** The day against which exceptions expire: the date parameter `AS_OF`, or else the day of the run in UTC. */
export function dayOf({ parameters = {}, operations }: Dtp, values: ParameterValues, started: string): string {
  const name = findName(Object.keys(parameters), 'AS_OF');
  if (name && parameters[name]?.type === 'date') return values[name] ?? started.slice(0, 10);
  if (name && operations.some((operation) => 'exceptions' in operation && operation.exceptions)) {
    const message = `Exceptions expire by ${name}, so it must be a date such as 2026-12-31, not the ${parameters[name]?.type} ${quoted(values[name] ?? '')}.`;
    throw new Refusal('settings', message);
  }
  return started.slice(0, 10);
}

/**
 * Runs a DTP's operations in order over `datasets`. Saves nothing in the workspace, and reports an operation's failure
 * in the audit.
 */
export async function perform(
  services: Services,
  dtp: Dtp,
  given: ParameterValues | undefined,
  datasets: Datasets,
  isPreview: boolean,
  job: Job,
): Promise<Performed> {
  const started = new Date();
  const parameters = parametersOf(dtp, given);
  const today = dayOf(dtp, parameters.values, started.toISOString());
  const operations = [...dtp.operations];
  const steps: OperationAudit[] = [];
  const writes: ({ entry: OperationAudit } & NonNullable<Outcome<never>['write']>)[] = [];
  let ended = undefined as OperationAudit | undefined;
  const fail = async (entry: OperationAudit, error: unknown) => {
    const problem = toProblem(job.signal.aborted ? job.signal.reason : await services.loader.recover(error));
    ended = Object.assign(entry, {
      status: problem.code === 'cancelled' ? 'cancelled' : 'error',
      messages: [problem.message],
      problem,
    });
  };

  for (const [index, settings] of dtp.operations.entries()) {
    if (settings.disabled) continue;
    const entry: OperationAudit = {
      index,
      title: titleOf(settings),
      settings,
      status: 'skipped',
      messages: [],
      counts: {},
      sql: [],
      milliseconds: 0,
      anomalies: [],
    };
    steps.push(entry);
    if (ended) continue;
    const since = performance.now();
    try {
      job.signal.throwIfAborted();
      const definition = definitionOf(settings);
      const uses = definition.reads(settings);
      const { remote, notes } = await placeOperation(
        services,
        datasets,
        uses,
        definition.remoteQueries?.(settings),
        job,
      );
      entry.remote = remote && { engine: remote.engine, connection: remote.connection };
      const step = new Step({ services, datasets, parameters: parameters.sql, job, today, remote }, entry.sql);
      await step.load(uses);
      const { remembered, write, anomalies = [], ...outcome } = await definition.run(settings, step);
      job.signal.throwIfAborted();
      Object.assign(entry, outcome, { anomalies, messages: [...outcome.messages, ...notes] });
      if (write) writes.push({ entry, ...write });
      if (remembered) entry.settings = operations[index] = remembered as Operation;
      if (outcome.status === 'warning' && settings.stopOnWarning) ended = entry;
    } catch (error) {
      await fail(entry, error);
    }
    entry.milliseconds = Math.round(performance.now() - since);
  }
  for (const { entry, run, done } of isPreview ? [] : writes) {
    if (ended) break;
    await run(job).then(
      (sql) => Object.assign(entry, { sql: [...entry.sql, sql], messages: [...entry.messages, done] }),
      (error) => fail(entry, error),
    );
  }
  if (steps.length === 0)
    throw new Refusal('settings', `${dtp.name} has no operation to run. Add one, or switch one on.`);

  const status = (ended?.status ?? (steps.some((step) => step.status === 'warning') ? 'warning' : 'success')) as Status;
  const audit = {
    dtp: dtp.name,
    definition: { ...dtp, operations },
    started: started.toISOString(),
    milliseconds: Date.now() - started.getTime(),
    status,
    verdict: verdictOf(steps, status, status === 'warning' ? ended : undefined),
    stopped: ended?.status === 'warning' || undefined,
    parameters: parameters.values,
    operations: steps,
    results: ended ? [] : [...datasets.changed].map(([dataset, table]) => ({ dataset, table })),
  };
  return { audit, operations };
}
