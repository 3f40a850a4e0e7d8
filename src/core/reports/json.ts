import type { Job } from '../job';
import type { Entry, Sheet } from './findings';
import { type Report, sheetBatches } from './report';

const TOP = 10;

export const cellsByName = ({ about, fields }: Pick<Sheet, 'about' | 'fields'>, row: Entry[]) =>
  Object.fromEntries(fields.map((name, at) => [name, row[about.length + at]]));

/** What `--json` prints. */
export async function jsonSummary({ audit, sections }: Report) {
  const operations = [];
  for (const step of audit.operations) {
    const top = [];
    for (const { rows } of sections.filter(({ operation }) => operation === step)) {
      for (const row of await rows.read(0, Math.min(TOP - top.length, rows.length))) top.push(cellsByName(rows, row));
    }
    const { settings, status, messages, counts, problem } = step;
    operations.push({ operation: settings.operation, name: settings.name, status, messages, ...counts, top, problem });
  }
  const inputs = audit.inputs.map(({ dataset, files }) => ({
    dataset,
    files: files.map(({ name, sha256, notes }) => ({ name, sha256, notes })),
  }));
  return {
    status: audit.status,
    verdict: audit.verdict,
    run: audit.run,
    parameters: audit.parameters,
    operations,
    inputs,
  };
}

const camelCase = (label: string) => label.toLowerCase().replace(/ (.)/g, (_, first: string) => first.toUpperCase());

/** The summary, then every anomaly. */
export async function* jsonReport(report: Report, job: Job): AsyncGenerator<string> {
  yield `${JSON.stringify(await jsonSummary(report)).slice(0, -1)},"anomalies":[`;
  let written = 0;
  for (const { title, found, rows } of report.sections) {
    const item = (row: Entry[]) => ({
      operation: title,
      dataset: found.dataset,
      ...Object.fromEntries(rows.about.map((label, at) => [camelCase(label), row[at]])),
      cells: cellsByName(rows, row),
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
