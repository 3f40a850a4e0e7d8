import type { FindingsId } from '../../core/api/views';
import { errorText, Refusal } from '../../core/base/problem';
import { count } from '../../core/base/words';
import type { Anomalies } from '../../core/findings/anomalies';
import { findingLines } from '../../core/findings/groups';
import { hasKeys } from '../../core/findings/presentation';
import { headings } from '../../core/findings/sheets';
import { definitionOf } from '../../core/operations/registry';
import { notesOn } from '../../core/reading/file-info';
import { type Download, EXPORT_FORMATS, REPORT_FORMATS } from '../../core/reports/download';
import { operationTitle } from '../../core/reports/report';
import { type Audit, groupsOf, inputNotes } from '../../core/runs/audit';
import { CHANGE_WORDS, CHANGES } from '../../core/runs/changes';
import type { Dtp } from '../../core/runs/dtp';
import { hasVerdict, type Load } from '../../core/workspace/manifest';
import type { Session } from '../session';
import type { RunOptions } from './options';
import { type Output, planOutput, writeOutputs } from './output';
import { print, printJson, printTable, problemHelp, warn } from './terminal';

const TOP = 10;

async function printCauses(session: Session, findings: FindingsId, found: Anomalies): Promise<void> {
  const { causes, offers, warnings } = await session.call('causes', findings);
  if (causes.length)
    print(`  ${found.hints?.plural}: ${causes.map(({ cause, rows }) => `${cause} ${count(rows)}`).join(', ')}`);
  for (const hint of [...offers.map(({ sentence }) => sentence), ...warnings]) print(`  ${hint}`);
}

async function printAudit(session: Session, audit: Audit, explained: boolean, inDtpFile: boolean): Promise<void> {
  for (const note of inputNotes(audit)) print(`Note: ${note}`);
  for (const { dataset, warnings = [] } of audit.inputs)
    for (const warning of warnings) print(`Note on ${dataset}: ${warning}`);
  for (const file of audit.inputs.flatMap(({ files }) => files)) {
    for (const note of notesOn(file)) print(`Note on ${file.name}: ${note}`);
  }
  for (const step of audit.operations) {
    const say = step.problem ? warn : print;
    say(`${audit.operations.length > 1 ? operationTitle(step) : step.title}: ${step.status}`);
    for (const line of [...step.messages, ...(step.problem ? problemHelp(step.problem, inDtpFile) : [])])
      say(`  ${line}`);
    const groups = groupsOf(step);
    if (groups) for (const line of findingLines(groups)) say(`  ${line}`);
    for (const [set, found] of groups ? [] : step.anomalies.entries()) {
      const findings = { audit: audit.run as number, operation: step.index, set };
      if (explained) await printCauses(session, findings, found);
      const changes = hasKeys(found) && !found.isAccepted && (await session.call('changes', findings));
      if (changes) {
        const counts = CHANGES.map((change) => `${count(changes.keys[change])} ${CHANGE_WORDS[change]}`);
        print(`  Keys since run ${changes.since}: ${counts.join(', ')}`);
      }
      if (found.count === 0 || found.isAccepted) continue;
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
  if (audit.operations.length > 1 || audit.stopped || audit.status !== audit.operations[0]?.status)
    print(`${audit.status}: ${audit.verdict}`);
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
  // The run is committed only once its files are written, so exit status 2 never hides a change.
  const { audit, summary } = await session.asOneCommit(async () => {
    const audit = await session.call('run', { dtp, loads, parameters: Object.fromEntries(options.param ?? []) });
    const wanted = { audit: audit.run as number, causes };
    const summary = await session.call('summary', wanted);
    const outputs: [Output<string>, Download][] = [];
    if (report && hasVerdict(audit)) {
      const { format } = report;
      const made =
        format === 'zip'
          ? session.call('splitReport', { ...wanted, field: field as string })
          : session.call('report', { ...wanted, format });
      outputs.push([report, await made]);
    }
    if (out && result && hasVerdict(audit)) {
      const table = { audit: wanted.audit, dataset: result };
      outputs.push([out, await session.call('exportTable', { table, title: result, format: out.format })]);
    }
    await writeOutputs(session, outputs);
    return { audit, summary };
  });

  const ran = hasVerdict(audit);
  if (options.json) {
    printJson(summary);
    if (!ran) warn(audit.verdict);
  } else
    await printAudit(session, audit, causes, inDtpFile).catch((error) =>
      warn(`${audit.verdict}\nThe rest cannot be shown: ${errorText(error)}`),
    );
  return ran ? Number(audit.status === 'warning' && options.failOn === 'warning') : 2;
}
