import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import { Refusal } from '../../core/base/problem';
import { count, looseName } from '../../core/base/words';
import type { ResultFormat } from '../../core/reports/test-results';
import type { ProjectTests, TestResult } from '../../core/runs/test';
import type { Session } from '../session';
import { act } from './act';
import { addCommonOptions, type CommonOptions, collect, failOnOption } from './options';
import { checkOutput, writeOutput } from './output';
import { print, printJson, warn } from './terminal';

interface TestOptions extends CommonOptions {
  junit?: string;
  report?: string;
  suite?: string[];
  name?: string[];
  tag?: string[];
  findAll?: boolean;
  failOn?: string;
}

async function planOutputs(session: Session, { junit, report }: TestOptions) {
  const stamp = new Date().toISOString().slice(0, -1).replaceAll(':', '-');
  const outputs = (session.project?.outputs ?? []).map(({ path, format }) => ({
    path: path.replaceAll('{timestamp}', stamp),
    format,
  }));
  for (const { path } of outputs) await mkdir(dirname(path), { recursive: true });
  if (junit) outputs.push({ path: junit, format: 'junit' });
  if (report) {
    const format = /\.(json|xlsx)$/i.exec(report)?.[1]?.toLowerCase();
    if (!format) throw new Refusal('settings', `${report} must end in .json or .xlsx, which picks its format.`);
    outputs.push({ path: report, format: format as ResultFormat });
  }
  session.inputs.push(...((await session.project?.inputs()) ?? []));
  for (const { path } of outputs) await checkOutput(session, path);
  return outputs;
}

async function runTests(session: Session, options: TestOptions): Promise<number> {
  const outputs = await planOutputs(session, options);
  const { name: file, tests, notes, faults } = (await session.call('projectTests', {})) as ProjectTests;
  for (const note of [...notes, ...faults]) warn(note);
  const passes = (wanted: string[] | undefined, matches: (text: string) => boolean) =>
    wanted?.map(looseName).some(matches) ?? true;
  const chosen = tests.filter(
    ({ suite, name, tags = [] }) =>
      passes(options.suite, (text) => looseName(suite) === text) &&
      passes(options.name, (text) => looseName(name).includes(text)) &&
      passes(options.tag, (text) => tags.map(looseName).includes(text)),
  );
  if (chosen.length === 0)
    throw new Refusal('settings', tests.length ? 'No test matches the filters.' : `${file} has no tests.`);

  const outcomes: { result: TestResult; preview?: string }[] = [];
  for (const test of chosen) {
    const { result, preview } = await session.call('runTest', { test, findAll: options.findAll });
    outcomes.push({ result, preview });
    if (!options.json)
      print(
        `${result.result.padEnd(6)}  ${result.suite} / ${result.name}${result.result === 'Passed' ? '' : `\n${result.message.replace(/^/gm, '        ')}`}`,
      );
  }
  const results = outcomes.map(({ result }) => result);
  for (const output of outputs)
    await writeOutput(session, output, await session.call('testResults', { outcomes, format: output.format }));
  const [passed = 0, failed = 0, errors = 0] = ['Passed', 'Failed', 'Error'].map(
    (wanted) => results.filter(({ result }) => result === wanted).length,
  );
  if (options.json) printJson({ tests: results, notes: [...notes, ...faults] });
  else print(`\n${count(passed)} Passed, ${count(failed)} Failed, ${count(errors)} Error`);
  return errors || faults.length ? 2 : Number(failed > 0 && options.failOn !== 'error');
}

export function addTestCommand(program: Command): void {
  const command = program
    .command('test')
    .description('run the tests of a CAT project file')
    .argument('<project.cat.yaml>')
    .option('--junit <file>', 'write the results as JUnit XML')
    .option('--report <file>', 'write the results as .json or .xlsx')
    .option('--suite <name>', 'only this suite (repeatable)', collect)
    .option('--name <text>', 'only tests whose name holds this (repeatable)', collect)
    .option('--tag <tag>', 'only tests with this tag (repeatable)', collect)
    .option('--find-all', 'go past Maximum Errors Logged, and count every difference')
    .addOption(failOnOption());
  addCommonOptions(command).action((project: string, options: TestOptions) =>
    act({ ...options, project }, (session) => runTests(session, options)),
  );
}
