import { Refusal } from '../../base/problem';
import { count, list, plural } from '../../base/words';
import { fetchTable, tablesOfBatches } from '../../query/databases';
import type { Step } from '../../steps/step';
import { keptRows } from '../../tables/rows';
import { fieldNames } from '../../tables/table';
import type { Outcome } from '../definition/operation';
import { type Compared, compareTables, type Named } from './compare';
import { kindOf, logFailures } from './failures';
import { countedSide, describeSide, reducedSides } from './remote-sides';
import { type Expectation, type ExpectationSide, errorLimit, hasTwoSides, nameOf, toleranceOf } from './settings';

type Result = Outcome<never>;

/** The rows of a slow query are checked after this many milliseconds, however few have arrived. */
const PART_MS = 1000;
const INCOMPLETE = 'The scan was not complete: the query was stopped at the first failure, so there may be more.';

const mayStopEarly = (settings: Expectation) => errorLimit(settings).limit <= 1 && !settings.countAll;

/** A side's rows: whole, or for a query that may be stopped early, in parts that grow sixteenfold. */
async function* partsOf(step: Step, side: ExpectationSide, place: number, early: boolean): AsyncGenerator<Named> {
  const name = nameOf(side, place);
  if ('dataset' in side) yield { name, table: step.datasets.table(name) };
  else if (!early) yield { name, table: await fetchTable(step.services, side, step.job) };
  else {
    let since = Date.now();
    const isEnough = (rows: number, before: number) => rows >= before * 15 || Date.now() - since > PART_MS;
    for await (const table of tablesOfBatches(
      step.files,
      step.services.databases.query(side, step.job),
      side.connection,
      step.job,
      isEnough,
    )) {
      yield { name, table };
      since = Date.now();
    }
  }
}

async function wholeOf(step: Step, side: ExpectationSide, place: number, early = false): Promise<Named> {
  for await (const part of partsOf(step, side, place, early)) return part;
  throw new Error('A query gave no batch.');
}

async function countRows(step: Step, settings: Expectation): Promise<Result> {
  const { expect, expectedRowCount, first } = settings;
  if (expect === 'set row count' && expectedRowCount === undefined)
    throw new Refusal('settings', '“set row count” needs an Expected row count.');
  const { limit, notes } = errorLimit(settings);
  const early =
    !step.remote &&
    !('dataset' in first) &&
    (expect === 'set is not empty' || (expect === 'set is empty' && mayStopEarly(settings)));
  const side = await (step.remote
    ? countedSide(step, first, expect === 'set is empty' ? limit : 0)
    : wholeOf(step, first, 0, early));
  const { rowCount = side.table.rowCount } = side;
  const passed =
    expect === 'set row count' ? rowCount === expectedRowCount : (rowCount === 0) === (expect === 'set is empty');
  const has = `${side.name} has ${rowCount === 0 ? 'no rows' : early ? 'rows' : plural(rowCount, 'row')}`;
  const counts = { rowsIn: rowCount };
  if (passed) return { status: 'success', messages: [`Passed: ${has}.`, ...notes], counts };
  const wanted =
    { 'set is empty': 'none', 'set is not empty': 'at least one' }[expect as string] ?? count(expectedRowCount ?? 0);
  const messages = [`Failed: ${has}, but should have ${wanted}.`, ...notes];
  if (expect !== 'set is empty') return { status: 'warning', messages, counts };
  const found = { first: await keptRows(step.files, side.table), second: new Int32Array(), changed: [], key: [] };
  return {
    status: 'warning',
    messages: [...messages, early ? INCOMPLETE : 'The scan was complete.'],
    counts,
    anomalies: await logFailures(step.files, settings, [side], found, limit),
  };
}

async function failure(
  step: Step,
  settings: Expectation,
  sides: [Named, Named],
  found: Compared,
  complete: boolean,
): Promise<Omit<Result, 'counts'> & { counts: object }> {
  const [first, second] = sides;
  const kinds = { missing: 0, extra: 0, changed: 0 };
  for (let at = 0; at < found.first.length; at++) kinds[kindOf(settings, found, at)]++;
  const parts = [
    kinds.missing
      ? `${plural(kinds.missing, 'row is', 'rows are')} missing from ${(settings.expect === 'contains' ? first : second).name}`
      : [],
    kinds.extra ? `${plural(kinds.extra, 'row is', 'rows are')} only in ${second.name}` : [],
    kinds.changed ? `${plural(kinds.changed, 'row has', 'rows have')} changed cells` : [],
  ].flat();
  return {
    status: 'warning',
    messages: [
      `Failed: ${complete ? '' : 'at least '}${list(parts)}.`,
      complete ? 'The scan was complete.' : INCOMPLETE,
    ],
    counts: { missingRows: kinds.missing, extraRows: kinds.extra, changedRows: kinds.changed },
    anomalies: await logFailures(step.files, settings, sides, found, errorLimit(settings).limit),
  };
}

/** Neither side need be sorted, so the superset is read first, and the subset is compared with it as it comes. */
async function compareSets(step: Step, written: Expectation): Promise<Result> {
  const settings = { ...written, tolerance: toleranceOf(written) };
  const { expect, first, second } = settings;
  if (!second) throw new Refusal('settings', `“${expect}” needs a second dataset or query.`);
  const { notes: limitNotes } = errorLimit(settings);
  const [place, otherPlace] = expect === 'second contains first' ? ([1, 0] as const) : ([0, 1] as const);
  const [superset, subset] = place ? [second, first] : [first, second];
  const early = expect !== 'sets match' && mayStopEarly(settings) && !('dataset' in subset) && !step.remote;
  const whole = await (step.remote ? describeSide : wholeOf)(step, superset, place);
  const notes = new Set(limitNotes);
  let [rowsIn, name] = [0, ''];
  for await (const part of step.remote
    ? [describeSide(step, subset, otherPlace)]
    : partsOf(step, subset, otherPlace, early)) {
    const given: [Named, Named] = place ? [part, whole] : [whole, part];
    const [a = 0, b = 0] = given.map(({ table }) => fieldNames(table).length);
    // An empty set is part of any other, whatever its columns.
    const isEmpty = async () =>
      (step.remote ? (await countedSide(step, subset, 0)).rowCount : part.table.rowCount) === 0;
    if (a !== b && expect !== 'sets match' && (await isEmpty())) {
      name = part.name;
      continue;
    }
    if (a !== b)
      return {
        status: 'warning',
        messages: [`Failed: ${given[0].name} has ${plural(a, 'column')}, but ${given[1].name} has ${count(b)}.`],
        counts: { rowsIn },
      };
    const reduced = step.remote ? await reducedSides(step, settings, given) : undefined;
    const { sides = given, complete = !early } = reduced ?? {};
    const found = await compareTables(step, settings, sides, name ? [otherPlace] : [0, 1]);
    [rowsIn, name] = [rowsIn + (sides[otherPlace].rowCount ?? part.table.rowCount), part.name];
    for (const note of [...found.notes, ...(reduced?.notes ?? [])]) notes.add(note);
    if (reduced && !complete && found.first.length === 0) return compareSets(step, { ...settings, findAll: true });
    if (found.first.length === 0) continue;
    const failed = await failure(step, settings, sides, found, complete);
    return { ...failed, messages: [...failed.messages, ...notes], counts: { rowsIn, ...failed.counts } };
  }
  const contained = rowsIn
    ? `${whole.name} contains ${rowsIn > 1 ? 'all' : 'the'} ${plural(rowsIn, 'row')} of ${name}`
    : `${name} was empty, so no row of it can be missing`;
  return {
    status: 'success',
    messages: [
      `Passed: ${expect === 'sets match' ? `both sides have the same ${plural(rowsIn, 'row')}` : contained}.`,
      ...notes,
    ],
    counts: { rowsIn },
  };
}

export async function evaluate(parent: Step, settings: Expectation): Promise<Result> {
  const timeout = settings.timeout ? AbortSignal.timeout(Math.ceil(settings.timeout * 1000)) : undefined;
  const step = timeout ? parent.until(timeout) : parent;
  try {
    return await (hasTwoSides(settings) ? compareSets : countRows)(step, settings);
  } catch (error) {
    throw timeout?.aborted
      ? new Refusal(
          'database',
          `It took longer than its Timeout of ${plural(settings.timeout ?? 0, 'second')}, and was stopped.`,
        )
      : error;
  }
}
