import { checkpoint, type Job } from '../job';
import { howRead } from '../reading/account';
import { type Anomalies, readRowList } from '../runs/anomalies';
import type { Audit, OperationAudit } from '../runs/audit';
import type { Files } from '../store';
import { count } from '../words';
import { anomalySheet, type Entry, keySheet, type Sheet } from './findings';

export interface Section {
  /** Such as `2. Check Missing Keys`. */
  title: string;
  operation: OperationAudit;
  found: Anomalies;
  rows: Sheet;
  keys(): Sheet;
}

/** Labelled facts under a heading. */
export interface FactBlock {
  title: string;
  facts: [label: string, value: string | number][];
}

/** The one model behind every report format. */
export interface Report {
  audit: Audit;
  title: string;
  separator: string;
  summary: FactBlock[];
  sections: Section[];
}

/** `missingKeys` as `Missing keys`. */
const labelOf = (key: string): string =>
  key.replace(/[A-Z]/g, (c) => ` ${c.toLowerCase()}`).replace(/^./, (c) => c.toUpperCase());

function settingText(value: unknown): string {
  if (Array.isArray(value))
    return value.map(settingText).join(value.some((item) => typeof item === 'object') ? '; ' : ', ');
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object' || value === null) return String(value);
  const { target, source, formula, field, ...rest } = value as Record<string, unknown>;
  const lead = [target ?? field, source ?? formula].filter((part) => part !== undefined).join(' = ');
  const details = Object.entries(rest)
    .filter(([, part]) => part !== undefined)
    .map(([key, part]) => `${labelOf(key).toLowerCase()}: ${settingText(part)}`)
    .join(', ');
  return lead && details ? `${lead} (${details})` : lead || details;
}

/** Settings as a reader of the audit sees them, whichever operation they belong to. */
export const settingFacts = (settings: object): [string, string][] =>
  Object.entries(settings)
    .filter(([key, value]) => key !== 'operation' && key !== 'name' && value !== undefined && settingText(value) !== '')
    .map(([key, value]) => [labelOf(key), settingText(value)]);

export const operationTitle = ({ index, title }: OperationAudit): string => `${index + 1}. ${title}`;

function summarise(audit: Audit): FactBlock[] {
  const run: FactBlock = {
    title: 'Run',
    facts: [
      ['DTP', audit.dtp],
      ['Run', audit.run ?? 'preview'],
      ['Started (UTC)', audit.started.slice(0, 19).replace('T', ' ')],
      ['Status', audit.status],
      ['Verdict', audit.verdict],
      ...Object.entries(audit.parameters).map(([name, value]): [string, string] => [`Parameter ${name}`, value]),
    ],
  };
  const operations = audit.operations.map(
    (step): FactBlock => ({
      title: operationTitle(step),
      facts: [
        ['Status', step.status],
        ...step.messages.map((message): [string, string] => ['Message', message]),
        ...Object.entries(step.counts).map(([key, n]): [string, number] => [labelOf(key), n ?? 0]),
        ...settingFacts(step.settings),
        ['Time', `${count(step.milliseconds)} ms`],
      ],
    }),
  );
  const inputs = audit.inputs.map(
    ({ dataset, version, rowCount, files, reading, query }): FactBlock => ({
      title: `Dataset ${dataset}`,
      facts: [
        ['Version', version],
        ['Rows', rowCount],
        ...settingFacts(query ?? {}),
        ...files.flatMap((file): [string, string][] => [
          ['File', file.name],
          ['SHA-256', file.sha256],
          ['Read as', howRead(file)],
          ...file.notes.map((note): [string, string] => ['Note', note]),
        ]),
        ...settingFacts(reading).map(([label, value]): [string, string] => [`Chosen: ${label.toLowerCase()}`, value]),
      ],
    }),
  );
  return [run, ...operations, ...inputs];
}

export async function buildReport(files: Files, audit: Audit): Promise<Report> {
  const sections: Section[] = [];
  for (const operation of audit.operations) {
    for (const found of operation.anomalies) {
      const list = await readRowList(files, found);
      const title =
        operationTitle(operation) +
        (operation.anomalies.length > 1
          ? ` (${found.source ? `${found.keyFields.join(', ')} in ${found.source}` : found.dataset})`
          : '');
      sections.push({
        title,
        operation,
        found,
        rows: anomalySheet(files, found, list),
        keys: () => keySheet(files, found, list),
      });
    }
  }
  const title = audit.run === undefined ? audit.dtp : `${audit.dtp}, run ${audit.run}`;
  return { audit, title, separator: sections[0]?.found.table.separator ?? ',', summary: summarise(audit), sections };
}

/** A sheet's rows, a batch at a time. */
export async function* sheetBatches(sheet: Sheet, job: Job, from = 0, to = sheet.length): AsyncGenerator<Entry[][]> {
  const size = Math.ceil(150_000 / (sheet.about.length + sheet.fields.length));
  for (let at = from; at < to; at += size) {
    await checkpoint(job, 'Writing rows', at / sheet.length);
    yield await sheet.read(at, Math.min(to, at + size));
  }
}
