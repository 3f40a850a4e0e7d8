import { type Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { Refusal } from '../../core/base/problem';
import { SEPARATOR_NAMES } from '../../core/reading/file-info';
import { LINE_KINDS } from '../../core/reading/lines/line-choices';
import { mergeOptions, type ReadOptions, readOptions } from '../../core/reading/settings';
import { NAMED_FORMATS } from '../../core/values/formats';

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** `NAME=VALUE`, split at the first `=`. */
export function assignment(text: string, earlier: [string, string][] = []): [string, string][] {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as NAME=VALUE.');
  return [...earlier, [text.slice(0, at), text.slice(at + 1)]];
}

const READING_FLAGS: [flag: string, help: string, parse?: typeof collect | typeof assignment][] = [
  ['encoding <name>', 'such as utf-8, utf-16le or windows-1252'],
  ['separator <text>', 'a character, or comma, semicolon, tab or pipe'],
  ['widths <n,n,…>', 'in place of a separator: the characters in each column'],
  ['quotes <yes|no>', 'no: " is an ordinary character'],
  ['sheet <name>', 'the sheet of a workbook'],
  ['join-sheets <yes|no>', 'whether the other sheets with the same fields are read too'],
  ['header-line <n>', 'the line on which the table starts'],
  ['header <yes|no>', 'whether that line is a header'],
  ['total <keep|skip>', 'keep: totals are rows; skip: doubtful ones are left out too'],
  ['footer <keep|skip>', 'the same, for notes under the table'],
  ['shifted <keep|skip>', 'rows with too many cells, whose values have moved'],
  [
    'line <kind=pattern>',
    `take such lines for ${LINE_KINDS.join(', ')}: cells with | between, and # for any number (repeatable)`,
    assignment,
  ],
  ['null <text>', 'a text that means empty; "" for none (repeatable)', collect],
  ['type <field=format>', `${NAMED_FORMATS.join(', ')}, or a pattern such as DD.MM.YYYY (repeatable)`, assignment],
  ['rename <header=field>', 'read a header as another field (repeatable)', assignment],
];

/** A flag for each choice on reading. With sides, each also comes as `--target-…` and `--source-…`. */
export function addReadingOptions(command: Command, sides: string[] = []): Command {
  for (const [flag, help, parse] of READING_FLAGS) {
    for (const side of ['', ...sides]) {
      const option = new Option(`--${side && `${side}-`}${flag}`, help)
        .hideHelp(side !== '')
        .helpGroup('Reading files:');
      command.addOption(parse ? option.argParser(parse as typeof collect) : option);
    }
  }
  return sides.length
    ? command.addHelpText(
        'after',
        '\nEach reading option also comes as --target-… and --source-…, for that file alone.',
      )
    : command;
}

function readingOfSide(options: Record<string, unknown>, side: string): ReadOptions {
  const get = <T = string>(name: string) =>
    options[side ? side + name.replace(/^./, (c) => c.toUpperCase()) : name] as T | undefined;
  const flag = (name: string) => (({ yes: true, no: false }) as Record<string, boolean>)[get(name) ?? ''] ?? get(name);
  const named = Object.entries({ ...SEPARATOR_NAMES }).find(([, name]) => name === get('separator'))?.[0];
  const parsed = readOptions.safeParse({
    encoding: get('encoding'),
    separator: named ?? get('separator')?.replace('\\t', '\t'),
    widths: get('widths')?.split(',').map(Number),
    quotes: flag('quotes'),
    sheet: get('sheet'),
    joinSheets: flag('joinSheets'),
    headerLine: get('headerLine') && Number(get('headerLine')),
    header: flag('header'),
    total: get('total'),
    footer: get('footer'),
    shifted: get('shifted'),
    lines: get<[string, string][]>('line')?.map(([as, like]) => ({ like, as })),
    nulls: get<string[]>('null')?.filter(Boolean),
    types: get<[string, string][]>('type')?.map(([field, as]) => ({ field, as })),
    rename: get<[string, string][]>('rename')?.map(([from, to]) => ({ from, to })),
  });
  if (!parsed.success) throw new Refusal('settings', `A reading option is wrong:\n${z.prettifyError(parsed.error)}`);
  return mergeOptions({}, parsed.data);
}

/** The flags that make a choice which Tieout offered, quoted for a shell. */
export function readingFlags({ lines = [], files = [], ...others }: ReadOptions): string {
  const word = (value: unknown) => (typeof value === 'boolean' ? (value ? 'yes' : 'no') : value);
  return [
    ...lines.map(({ like, as }) => `--line '${`${as}=${like}`.replaceAll("'", "'\\''")}'`),
    ...Object.entries(others).map(([key, value]) => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()} ${word(value)}`),
    ...files.map(({ read }) => readingFlags(read)),
  ].join(' ');
}

export const readingFrom = (options: object, side = ''): ReadOptions =>
  mergeOptions(readingOfSide({ ...options }, ''), side ? readingOfSide({ ...options }, side) : {});

export interface CommonOptions {
  json?: boolean;
  workspace?: string;
  memoryLimit?: string;
  project?: string;
}

export interface RunOptions extends CommonOptions {
  param?: [string, string][];
  report?: string;
  splitBy?: string;
  causes: boolean;
  out?: string;
  failOn: 'warning' | 'error';
}

export const addCommonOptions = (command: Command): Command =>
  command
    .option('--json', 'print the result as JSON')
    .option('--memory-limit <size>', 'such as 1GB; past it the engine uses the disk', (size) => {
      if (!/^\d+(?:\.\d+)? ?[KMGT]i?B$/i.test(size)) throw new InvalidArgumentError('Write it as a size, such as 1GB.');
      return size;
    });

export const failOnOption = (): Option =>
  new Option('--fail-on <status>', 'the mildest status that gives a non-zero exit')
    .choices(['warning', 'error'])
    .default('warning');

export const addRunOptions = (command: Command): Command =>
  addCommonOptions(command)
    .option('--param <name=value>', 'a value for ${NAME} in formulas (repeatable)', assignment)
    .option('--report <file>', 'write the DTP report: .csv, .xlsx, .html or .json')
    .option('--split-by <field>', 'make the report a .zip with a workbook for each value of this field')
    .option('--no-causes', 'do not look for why keys are missing, or for near duplicates')
    .option('--workspace <dir>', 'keep datasets and runs in this folder')
    .addOption(failOnOption());
