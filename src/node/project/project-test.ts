import { list } from '../../core/base/words';
import {
  EXPECTATIONS,
  type Expectation,
  expectationSettings,
  hasTwoSides,
} from '../../core/operations/expectations/settings';
import type { Test } from '../../core/runs/test';
import { fillIn, flagIn, mayBeName, plainName, type Section } from './project-file';

export const splitList = (text = ''): string[] =>
  text
    .split(/[,;]/)
    .map((part) => part.trim())
    .filter(Boolean);

/** One test of a project file, with a row of metadata filled in if it is a template. What is wrong with it becomes its `fault`. */
export function readTest(
  file: string,
  section: Section,
  id: string,
  row?: ReadonlyMap<string, string>,
): Test & { order: number } {
  const faults: string[] = [];
  const fault = (line: number, cause: string) => void faults.push(`${file}, line ${line}: ${cause}`);
  const text = (...names: string[]) => fillIn(section.get(...names)?.text ?? '', row).trim() || undefined;
  const typed = <T>(name: string, wanted: string, read: (value: string) => T | undefined) => {
    const value = text(name);
    return value === undefined
      ? undefined
      : (read(value) ?? fault(section.get(name)?.line ?? 0, `“${name}” must be ${wanted}.`));
  };
  const whole = (name: string) =>
    typed(name, 'a whole number', (value) => (/^\d{1,15}$/.test(value) ? Number(value) : undefined));
  const flag = (name: string) => typed(name, 'true or false', flagIn);
  const oneOf = <T extends string>(name: string, options: readonly T[]) =>
    typed(name, `one of ${list(options.map((option) => `“${option}”`))}`, (value) =>
      options.find((option) => plainName(option) === plainName(value).replace('firstcontainssecond', 'contains')),
    );
  const side = (...prefixes: string[]) => {
    const [connection, query] = ['Data Source', 'Query'].map((name) =>
      text(...prefixes.map((prefix) => prefix + name)),
    );
    const written = section.get(...prefixes.map((prefix) => `${prefix}Query`));
    if (written?.sqlFault) fault(written.line, written.sqlFault);
    if (connection && !mayBeName(connection))
      fault(section.line, 'a test’s “Data Source” is the name of one under “Data Sources”, not a connection string.');
    return connection && query ? { connection, query } : undefined;
  };

  const about = {
    id,
    suite: text('Suite', 'Test Suite') ?? 'Tests',
    name: text('Name', 'Test Name') ?? `Test on line ${section.line}`,
    testCase: text('Test case'),
    description: text('Description'),
    tags: splitList(text('Tags')),
  };
  const expect = oneOf('Expectation', EXPECTATIONS);
  // Older CAT projects give the count as a second query.
  const olderCount =
    expect === 'set row count' && /^\d+$/.test(text('Second Query') ?? '') && !text('Expected row count');
  const settings: Partial<Expectation> = {
    expect,
    first: side('First', ''),
    second: olderCount ? undefined : side('Second'),
    key: splitList(text('Key')),
    maximumErrorsLogged: whole('Maximum Errors Logged'),
    tolerance: text('Tolerance'),
    toleranceMode: oneOf('Tolerance mode', ['absolute', 'percent'] as const),
    ignoreCase: flag('Ignore Case'),
    expectedRowCount: whole(olderCount ? 'Second Query' : 'Expected row count'),
    countAll: flag('Log number of errors'),
    timeout: whole('Timeout'),
  };
  // Rows are matched, not merged in order, so sorted or not makes no difference.
  flag('Sort data');
  const order =
    typed('Order', 'a number', (value) => (Number.isFinite(Number(value)) ? Number(value) : undefined)) ??
    Number.MAX_SAFE_INTEGER;
  for (const { shown, line } of section.unread()) fault(line, `Tieout does not support ${shown} here.`);
  if (!text('Expectation')) fault(section.line, 'the test has no “Expectation”.');
  if (!settings.first) fault(section.line, 'the test needs a “Data Source” and a “Query”.');
  if (expect && hasTwoSides({ expect }) && !settings.second)
    fault(section.line, 'the test needs a “Second Data Source” and a “Second Query”.');
  if (expect && !hasTwoSides({ expect }) && (text('Second Data Source') || (text('Second Query') && !olderCount)))
    fault(
      section.line,
      `“${expect}” tests one query, but the test has a second. To compare two, use “sets match” or “contains”.`,
    );
  if (section.get('First Query') && section.get('Query'))
    fault(section.line, 'the test has both “Query” and “First Query”.');
  const parsed = expectationSettings.safeParse(settings);
  if (faults.length === 0 && !parsed.success)
    fault(section.line, `“${parsed.error.issues[0]?.path.join(' ')}” is out of range.`);
  return faults.length ? { ...about, order, fault: faults.join('\n') } : { ...about, order, settings: parsed.data };
}
