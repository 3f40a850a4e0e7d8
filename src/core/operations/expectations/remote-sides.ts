import type { RemoteExecutor, RemoteScope } from '../../query/remote';
import type { Step } from '../../steps/step';
import { fieldNames } from '../../tables/table';
import { keyColumns, pairColumns } from './columns';
import type { Named } from './compare';
import { countRemotely, disagreeingRemotely } from './remote-rows';
import { type Expectation, type ExpectationSide, nameOf } from './settings';

/** How many differing rows are fetched from a server, unless `findAll` or `countAll` asks for all of them. */
const ENOUGH_ROWS = 10_000;

export async function describeSide(step: Step, side: ExpectationSide, place: number): Promise<Named> {
  const name = nameOf(side, place);
  return {
    name,
    table:
      'dataset' in side
        ? step.datasets.table(name)
        : await (step.remote as RemoteExecutor).describe(step.files, side.query, 0, step.job),
  };
}

async function inScope<T>(parent: Step, sides: Named[], work: (scope: RemoteScope) => Promise<T>): Promise<T> {
  const step = parent.over(sides, parent.remote);
  await step.load(
    Object.fromEntries(
      sides.map(({ name, table }, at) => [at ? 'source' : 'target', { dataset: name, fields: fieldNames(table) }]),
    ),
  );
  const scope = step.scope() as RemoteScope;
  return work(scope).finally(() => parent.statements.push(...scope.statements));
}

/** A side's size, with its first `wanted` rows. */
export async function countedSide(step: Step, given: ExpectationSide, wanted: number): Promise<Named> {
  const side = await describeSide(step, given, 0);
  return { ...side, ...(await inScope(step, [side], (scope) => countRemotely(scope, wanted))) };
}

/** The sides, each with only the rows that may make the expectation fail. */
export async function reducedSides(step: Step, settings: Expectation, whole: Named[]) {
  const key = keyColumns(
    settings.key ?? [],
    whole.map(({ table }) => table),
  );
  const enough = settings.findAll || settings.countAll ? Number.POSITIVE_INFINITY : ENOUGH_ROWS;
  const { sides, complete } = await inScope(step, whole, (scope) =>
    disagreeingRemotely(scope, settings, pairColumns(scope, settings, key), key, enough),
  );
  const named = sides.map((side, at) => ({ ...side, name: whole[at]?.name as string }));
  return {
    sides: named as Named[] as [Named, Named],
    complete,
    notes: named.filter(({ repeats }) => repeats).map(({ name }) => `The Key repeats in ${name}.`),
  };
}
