import type { Job } from '../base/job';
import type { Cause, Explanation } from '../findings/hints';
import type { Entry, Sheet } from '../findings/sheets';
import { agreesWithTotal, notesOn } from '../reading/file-info';
import { engineOf } from '../runs/audit';
import { type Report, sheetBatches } from './report';

const TOP = 10;

export const cellsByName = ({ about, fields }: Pick<Sheet, 'about' | 'fields'>, row: Entry[]) =>
  Object.fromEntries(fields.map((name, at) => [name, row[about.length + at]]));

const camelCase = (label: string) => label.toLowerCase().replace(/ (.)/g, (_, first: string) => first.toUpperCase());

const described = (sheet: Sheet, row: Entry[]) => ({
  ...Object.fromEntries(sheet.about.map((label, at) => [camelCase(label), row[at]])),
  cells: cellsByName(sheet, row),
});

function totalCauses(explanations: Explanation[]): { cause: Cause; rows: number }[] {
  const totals = new Map<Cause, number>();
  for (const { cause, rows } of explanations.flatMap(({ causes }) => causes))
    totals.set(cause, (totals.get(cause) ?? 0) + rows);
  return [...totals].map(([cause, rows]) => ({ cause, rows }));
}

/** What `--json` prints. */
export async function jsonSummary({ audit, signed, undone, sections }: Report) {
  const operations = [];
  for (const step of audit.operations) {
    const top = [];
    const own = sections.filter(({ operation, found }) => operation === step && !found.isAccepted);
    for (const { rows } of own) {
      for (const row of await rows.read(0, Math.min(TOP - top.length, rows.length))) top.push(cellsByName(rows, row));
    }
    const nearDuplicates = [];
    for (const sheet of own.flatMap((section) => section.nearDuplicates ?? [])) {
      for (const row of await sheet.read(0, Math.min(TOP, sheet.length))) nearDuplicates.push(described(sheet, row));
    }
    const { settings, status, messages, counts, amounts, problem } = step;
    const explanations = own.flatMap(({ explanation }) => explanation ?? []);
    const hints = explanations.flatMap(({ offers, warnings }) => [
      ...offers.map(({ sentence }) => sentence),
      ...warnings,
    ]);
    const explained = explanations.length > 0 && { causes: totalCauses(explanations), hints };
    operations.push({
      operation: settings.operation,
      name: settings.name,
      ranOn: engineOf(step),
      sql: step.remote && step.sql,
      status,
      messages,
      ...counts,
      amounts,
      totals: step.totals,
      changes: own.flatMap(({ changes }) => (changes ? { since: changes.since, ...changes.keys } : []))[0],
      top,
      ...explained,
      ...(nearDuplicates.length > 0 && { nearDuplicates }),
      problem,
    });
  }
  const inputs = audit.inputs.map(({ dataset, files, from, warnings }) => ({
    dataset,
    from,
    warnings,
    files: files.map((file) => ({
      name: file.name,
      sha256: file.sha256,
      notes: notesOn(file),
      agreesWithTotal: agreesWithTotal(file),
    })),
  }));
  return {
    status: audit.status,
    verdict: audit.verdict,
    run: audit.run,
    signed,
    undone,
    parameters: audit.parameters,
    operations,
    inputs,
  };
}

/** The summary, then every anomaly. */
export async function* jsonReport(report: Report, job: Job): AsyncGenerator<string> {
  yield `${JSON.stringify(await jsonSummary(report)).slice(0, -1)},"anomalies":[`;
  let written = 0;
  for (const { title, found, rows } of report.sections) {
    const item = (row: Entry[]) => ({
      operation: title,
      dataset: found.dataset,
      ...described(rows, row),
    });
    for await (const batch of sheetBatches(rows, job))
      yield batch.map((row) => `${written++ ? ',' : ''}\n${JSON.stringify(item(row))}`).join('');
  }
  yield '\n]}\n';
}

export async function* jsonExport(sheet: Sheet, job: Job): AsyncGenerator<string> {
  let written = 0;
  yield '[';
  for await (const batch of sheetBatches(sheet, job))
    yield batch.map((row) => `${written++ ? ',' : ''}\n${JSON.stringify(cellsByName(sheet, row))}`).join('');
  yield '\n]\n';
}
