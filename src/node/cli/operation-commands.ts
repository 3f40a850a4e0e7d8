import { basename } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { Refusal } from '../../core/base/problem';
import { findName, freeName, list, quoted } from '../../core/base/words';
import { definitionOf, type Operation } from '../../core/operations/registry';
import { stem } from '../../core/reading/file-names';
import { declareByValue, PARAMETER_NAME } from '../../core/sql/parameters';
import { IGNORABLE, type Ignorable, ignore } from '../../core/values/key-options';
import type { Load } from '../../core/workspace/manifest';
import { expand, globReading } from '../globs';
import type { Session } from '../session';
import { act } from './act';
import { addReadingOptions, addRunOptions, collect, type RunOptions, readingFrom } from './options';
import { runAndReport } from './running';

function ignoreList(text: string, earlier: Ignorable[] = []): Ignorable[] {
  const parsed = ignore.safeParse(text.split(',').map((word) => word.trim()));
  if (!parsed.success) throw new InvalidArgumentError(`Choose from ${list(IGNORABLE)}.`);
  return [...earlier, ...parsed.data];
}

function validity(text: string, earlier: object[] = []) {
  const [, date, from, to] = /^(.+?)=(.*?)\.\.(.*)$/.exec(text) ?? [];
  if (!date) throw new InvalidArgumentError('Write it as DATE_FIELD=FROM_FIELD..TO_FIELD.');
  return [...earlier, { date, from: from || undefined, to: to || undefined }];
}

async function loadOf(
  session: Session,
  pattern: string,
  options: object,
  side: string,
  taken: Load[] = [],
): Promise<Load> {
  const paths = await expand(pattern);
  const name =
    paths[0] === pattern
      ? stem(basename(pattern))
      : stem(basename(pattern))
          .replace(/[*?[\]{}]/g, '')
          .replace(/^[-_ .]+|[-_ .]+$/g, '');
  const dataset = freeName(
    name || side,
    (candidate) => taken.some((load) => load.dataset === candidate) || candidate in {},
  );
  return {
    dataset,
    uploads: await session.dataFiles(paths),
    reading: { ...globReading([pattern], paths), ...readingFrom(options, side) },
  };
}

/** A `--type` for a field that no file has is a slip, and would otherwise be passed over. */
export async function checkTypeFlags(session: Session, loads: Load[]): Promise<void> {
  const typed = loads.flatMap(({ reading }) => reading?.types ?? []);
  if (typed.length === 0) return;
  const names: string[][] = [];
  for (const { uploads, reading = {} } of loads)
    names.push((await session.call('tryReading', { uploads, reading })).fields);
  const unknown = typed.find(({ field }) => names.every((fields) => findName(fields, field) === undefined));
  if (unknown)
    throw new Refusal(
      'settings',
      `--type names ${quoted(unknown.field)}, but the fields are ${list(names.flat().map(quoted), 20)}.`,
    );
}

async function runOne(
  session: Session,
  operation: Operation,
  loads: Load[],
  options: RunOptions,
  result?: string,
): Promise<number> {
  const odd = options.param?.find(([name]) => !PARAMETER_NAME.test(name));
  if (odd)
    throw new Refusal(
      'settings',
      `${quoted(odd[0])} cannot name a parameter: use a letter, then letters, digits or _.`,
    );
  await checkTypeFlags(session, loads);
  const parameters = Object.fromEntries((options.param ?? []).map(([name, value]) => [name, declareByValue(value)]));
  const name = `${definitionOf(operation).title}: ${loads
    .slice(0, 2)
    .map(({ dataset }) => dataset)
    .join(' against ')}`;
  return runAndReport(
    session,
    { name, parameters, operations: [JSON.parse(JSON.stringify(operation))] },
    loads,
    options,
    { result },
  );
}

interface MissingOptions
  extends RunOptions,
    Pick<
      Operation<'check-missing-keys'>,
      'validBetween' | 'targetFilter' | 'sourceFilter' | 'skipEmptyKeys' | 'amount' | 'currency' | 'exceptions'
    > {
  match?: string[];
  condition?: string[];
  ignore?: Ignorable[];
}

interface MultipleOptions extends RunOptions {
  key?: string[];
  sort?: string;
  amount?: string;
  currency?: string | false;
  ignore?: Ignorable[];
  groupEmptyKeys?: boolean;
}

const AMOUNT_HELP = 'a field or formula to total for the rows checked and found';
const CURRENCY_HELP = 'the field by which totals are kept apart; looked for if not given';
const NO_CURRENCY_HELP = 'add all amounts up, since they are in one currency';
const IGNORE_HELP = `differences to ignore in keys: ${IGNORABLE.join(', ')}`;

export function addOperationCommands(program: Command): void {
  const missing = program
    .command('check-missing-keys')
    .description('find the rows of TARGET that have no match in SOURCE')
    .argument('<target>', 'a file or glob')
    .argument('<source>', 'a file or glob')
    .option('--match <field[=source_field]>', 'a Matching Fields pair (repeatable)', collect)
    .option('--condition <sql>', 'a condition over target. and source. fields (repeatable)', collect)
    .option('--valid-between <date=from..to>', 'a target date between two source fields', validity)
    .option('--target-filter <sql>', 'check only these target rows')
    .option('--source-filter <sql>', 'match only these source rows')
    .option('--ignore <list>', IGNORE_HELP, ignoreList)
    .option('--amount <field|sql>', AMOUNT_HELP)
    .option('--currency <field>', CURRENCY_HELP)
    .option('--no-currency', NO_CURRENCY_HELP)
    .option('--exceptions <file>', 'accepted keys, with Reason, Accepted by, Expires and Up to')
    .option('--skip-empty-keys', 'do not check rows with an empty key');
  addReadingOptions(addRunOptions(missing), ['target', 'source']).action(
    (targetFile: string, sourceFile: string, options: MissingOptions) =>
      act(options, async (session) => {
        const target = await loadOf(session, targetFile, options, 'target');
        const source = await loadOf(session, sourceFile, options, 'source', [target]);
        const { validBetween, targetFilter, sourceFilter, skipEmptyKeys, condition: conditions, ignore } = options;
        const match = options.match?.map((text) => {
          const [, left = text, right = text] = /^(.+?)=(.+)$/s.exec(text) ?? [];
          return { target: left, source: right, ignore };
        });
        const exceptions = options.exceptions
          ? [await loadOf(session, options.exceptions, {}, 'exceptions', [target, source])]
          : [];
        const settings = {
          amount: options.amount,
          currency: options.currency,
          exceptions: exceptions[0]?.dataset,
          target: target.dataset,
          source: source.dataset,
          match,
          conditions,
          validBetween,
          targetFilter,
          sourceFilter,
          skipEmptyKeys,
        };
        return runOne(
          session,
          { operation: 'check-missing-keys', ...settings },
          [target, source, ...exceptions],
          options,
        );
      }),
  );

  const multiple = program
    .command('delete-multiple-keys')
    .description('keep one row of TARGET for each key')
    .argument('<target>', 'a file or glob')
    .option('--key <field>', 'a Key Field (repeatable); all fields if none is given', collect)
    .option('--sort <sql>', 'the sort criterion; the first row of each key stays')
    .option('--ignore <list>', IGNORE_HELP, ignoreList)
    .option('--amount <field|sql>', AMOUNT_HELP)
    .option('--currency <field>', CURRENCY_HELP)
    .option('--no-currency', NO_CURRENCY_HELP)
    .option('--group-empty-keys', 'treat rows with an empty key as repeats of each other')
    .option('--out <file>', 'write the rows that stay: .csv, .tsv, .xlsx or .json');
  addReadingOptions(addRunOptions(multiple)).action((file: string, options: MultipleOptions) =>
    act(options, async (session) => {
      const target = await loadOf(session, file, options, 'target');
      const { sort, amount, currency, ignore, groupEmptyKeys } = options;
      const names =
        options.key ??
        (ignore &&
          (await session.call('tryReading', { uploads: target.uploads, reading: target.reading ?? {} })).fields);
      const keys = names?.map((field) => (ignore ? { field, ignore } : field));
      return runOne(
        session,
        { operation: 'delete-multiple-keys', target: target.dataset, keys, sort, amount, currency, groupEmptyKeys },
        [target],
        options,
        target.dataset,
      );
    }),
  );
}
