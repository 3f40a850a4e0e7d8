import type { FindingsId } from '../../core/api/views';
import { differenceLines } from '../../core/expectations/failures';
import { definitionOf } from '../../core/operations/registry';
import { Refusal } from '../../core/problem';
import { type Download, EXPORT_FORMATS, REPORT_FORMATS } from '../../core/reports/download';
import { headings } from '../../core/reports/findings';
import { operationTitle } from '../../core/reports/report';
import type { Anomalies } from '../../core/runs/anomalies';
import type { Audit } from '../../core/runs/audit';
import { count } from '../../core/words';
import type { Dtp } from '../../core/workspace/dtp';
import type { Load } from '../../core/workspace/loading';
import type { Session } from '../session';
import type { RunOptions } from './options';
import { type Output, planOutput, writeOutput } from './output';
import { print, printJson, printTable, problemHelp, warn } from './terminal';

const TOP = 10;

async function printCauses(session: Session, findings: FindingsId, found: Anomalies): Promise<void> {
  const { causes, offers, warnings } = await session.call('causes', findings);
  if (causes.length)
    print(
      `  ${found.matching ? 'Causes' : 'Near duplicates'}: ${causes.map(({ cause, rows }) => `${cause} ${count(rows)}`).join(', ')}`,
    );
  for (const hint of [...offers.map(({ sentence }) => sentence), ...warnings]) print(`  ${hint}`);
}

async function printAudit(session: Session, audit: Audit, explained: boolean, inDtpFile: boolean): Promise<void> {
  for (const { dataset, warnings = [] } of audit.inputs)
    for (const warning of warnings) print(`Note on ${dataset}: ${warning}`);
  for (const { name, notes } of audit.inputs.flatMap(({ files }) => files))
    for (const note of notes) print(`Note on ${name}: ${note}`);
  for (const step of audit.operations) {
    const say = step.problem ? warn : print;
    say(`${audit.operations.length > 1 ? operationTitle(step) : step.title}: ${step.status}`);
    for (const line of [...step.messages, ...(step.problem ? problemHelp(step.problem, inDtpFile) : [])])
      say(`  ${line}`);
    if (step.differences) for (const line of differenceLines(step.differences)) say(`  ${line}`);
    for (const [set, found] of step.differences ? [] : step.anomalies.entries()) {
      const findings = { audit: audit.run as number, operation: step.index, set };
      if (explained) await printCauses(session, findings, found);
      if (found.count === 0 || found.kind === 'accepted') continue;
      const view = { findings, show: 'rows', explained } as const;
      const page = await session.call('page', { view, from: 0, to: TOP });
      const wanted = (_: unknown, at: number) => page.about[at] !== 'Input file' || found.table.origins.length > 1;
      print();
      printTable(
        headings(page).filter(wanted),
        page.rows.map((row) => row.filter(wanted)),
      );
      if (found.count > TOP) print(`  and ${count(found.count - TOP)} more`);
      print();
    }
  }
  if (audit.operations.length > 1 || audit.stopped) print(`${audit.status}: ${audit.verdict}`);
}

/** Runs a DTP, writes and prints what was asked for, and returns the exit status. `--out` gets the dataset `result`. */
export async function runAndReport(
  session: Session,
  dtp: Dtp,
  loads: Load[],
  options: RunOptions,
  { result, inDtpFile = false }: { result?: string; inDtpFile?: boolean } = {},
): Promise<number> {
  const stateful = dtp.operations.find((operation) => !operation.disabled && definitionOf(operation).needsWorkspace);
  if (stateful && !options.workspace) {
    throw new Refusal(
      'settings',
      `${definitionOf(stateful).title} needs --workspace DIR, where its surrogate keys are kept from run to run.`,
    );
  }
  const { splitBy: field, causes } = options;
  if (field && !options.report) throw new Refusal('settings', '--split-by needs --report FILE.zip to write to.');
  const formats = field ? (['zip'] as const) : REPORT_FORMATS;
  const report = options.report ? await planOutput(session, options.report, formats, [options.out]) : undefined;
  const out = options.out ? await planOutput(session, options.out, EXPORT_FORMATS) : undefined;
  const audit = await session.call('run', { dtp, loads, parameters: Object.fromEntries(options.param ?? []) });
  const run = audit.run as number;
  const ran = audit.status === 'success' || audit.status === 'warning';

  const write = async <Format extends string>(
    output: Output<Format> | undefined,
    make: (format: Format) => Promise<Download>,
  ) => ran && output && writeOutput(session, output, await make(output.format));
  await write(report, (format) =>
    format === 'zip'
      ? session.call('splitReport', { audit: run, field: field as string, causes })
      : session.call('report', { audit: run, format, causes }),
  );
  if (result)
    await write(out, (format) =>
      session.call('exportTable', { table: { audit: run, dataset: result }, title: result, format }),
    );

  if (options.json) {
    printJson(await session.call('summary', { audit: run, causes }));
    if (!ran) warn(audit.verdict);
  } else await printAudit(session, audit, causes, inDtpFile);
  return ran ? Number(audit.status === 'warning' && options.failOn === 'warning') : 2;
}
