import { checkpoint, type Job } from '../base/job';
import type { Files } from '../base/store';
import { count } from '../base/words';
import { type Anomalies, readRowList } from '../findings/anomalies';
import type { Explanation } from '../findings/hints';
import { anomalySheet, keySheet, nearDuplicateSheet, type Sheet } from '../findings/sheets';
import { howRead, notesOn } from '../reading/file-info';
import { type Audit, engineOf, type OperationAudit, openFindings, type SignOff } from '../runs/audit';
import { CHANGE_WORDS, CHANGES, type Change } from '../runs/changes';
import type { RowList } from '../tables/row-list';
import { currencyWords, grouped } from '../values/money';

export interface Section {
  /** Such as `2. Check Missing Keys`. */
  title: string;
  operation: OperationAudit;
  found: Anomalies;
  rows: Sheet;
  keys(): Sheet;
  explanation?: Explanation;
  /** Against the run's baseline, if it has one. */
  changes?: { since: number; keys: Record<Change, number>; newLeads: Set<number> };
  nearDuplicates?: Sheet;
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
  signed?: SignOff;
  undone?: boolean;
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
    .filter(
      ([key, value]) => !['operation', 'name', 'id'].includes(key) && value !== undefined && settingText(value) !== '',
    )
    .map(([key, value]) => [labelOf(key), settingText(value)]);

const timeText = (iso: string): string => iso.slice(0, 19).replace('T', ' ');

export const operationTitle = ({ index, title }: OperationAudit): string => `${index + 1}. ${title}`;

export const signOffFacts = (signed: SignOff | undefined): [string, string][] =>
  signed
    ? [
        ['Signed off by', signed.name],
        ['Signed off (UTC)', timeText(signed.time)],
        ['Comment', signed.comment],
        [
          'Note',
          'Sign-off is a record of who reviewed the run, as they typed it. It is not a cryptographic signature.',
        ],
      ]
    : [];

const explanationFacts = ({ explanation, found }: Section): [string, string | number][] => [
  ...(explanation?.causes ?? []).map(({ cause, rows }): [string, number] => [`${found.hints?.fact}: ${cause}`, rows]),
  ...[...(explanation?.offers ?? []).map(({ sentence }) => sentence), ...(explanation?.warnings ?? [])].map(
    (hint): [string, string] => ['Hint', hint],
  ),
];

function totalFacts({ totals, amounts = {} }: OperationAudit): [string, string][] {
  // The audits of format 1 have only nets.
  const all =
    totals ?? Object.entries(amounts).map(([of, net]) => ({ of, net, currency: undefined, debits: '', credits: '' }));
  return all.flatMap(({ of, currency, net, debits, credits }): [string, string][] => {
    const label = `${of}${currency === undefined ? '' : `, ${currencyWords(currency)}`}`;
    const hasBoth = [debits, credits].every((sum) => /[1-9]/.test(sum));
    const parts = Object.entries({ Total: net, ...(hasBoth && { Debits: debits, Credits: credits }) });
    return parts.flatMap(([name, sum]): [string, string][] => (sum ? [[`${name} ${label}`, grouped(sum)]] : []));
  });
}

type Standing = Pick<Report, 'signed' | 'undone'>;

const UNDONE = 'This run was undone, so nothing that it loaded or changed is in the workspace.';

/** Which run it is, and whether it still stands. */
export const runFacts = ({ dtp, run, started, parameters }: Audit, undone?: boolean): FactBlock['facts'] => [
  ['DTP', dtp],
  ['Run', run ?? 'preview'],
  ...(undone ? [['Undone', UNDONE] as [string, string]] : []),
  ['Started (UTC)', timeText(started)],
  ...Object.entries(parameters).map(([name, value]): [string, string] => [`Parameter ${name}`, value]),
];

const changeFacts = ({ changes }: Section): [string, number][] =>
  changes
    ? CHANGES.map((change) => [`Keys ${CHANGE_WORDS[change]} since run ${changes.since}`, changes.keys[change]])
    : [];

function summarise(audit: Audit, sections: Section[], { signed, undone }: Standing): FactBlock[] {
  const run: FactBlock = {
    title: 'Run',
    facts: [...runFacts(audit, undone), ['Status', audit.status], ['Verdict', audit.verdict], ...signOffFacts(signed)],
  };
  const operations = audit.operations.map(
    (step): FactBlock => ({
      title: operationTitle(step),
      facts: [
        ['Status', step.status],
        ...step.messages.map((message): [string, string] => ['Message', message]),
        ...Object.entries(step.counts).map(([key, n]): [string, number] => [labelOf(key), n ?? 0]),
        ...totalFacts(step),
        ...sections
          .filter(({ operation }) => operation === step)
          .flatMap((section) => [...changeFacts(section), ...explanationFacts(section)]),
        ...settingFacts(step.settings),
        ['Ran on', engineOf(step)],
        ...(step.remote ? step.sql.map((sql): [string, string] => ['SQL', sql.slice(0, 30_000)]) : []),
        ['Time', `${count(step.milliseconds)} ms`],
      ],
    }),
  );
  const inputs = audit.inputs.map(
    ({ dataset, version, rowCount, files, reading, query, from, warnings = [] }): FactBlock => ({
      title: `Dataset ${dataset}`,
      facts: [
        ['Version', version],
        ['Starts from', from ? `The result of ${from}` : 'The rows as loaded'],
        ['Rows', rowCount ?? `on ${query?.connection}`],
        ...warnings.map((warning): [string, string] => ['Note', warning]),
        ...settingFacts(query ?? {}),
        ...files.flatMap((file): [string, string][] => [
          ['File', file.name],
          ['SHA-256', file.sha256],
          ['Read as', howRead(file)],
          ...notesOn(file).map((note): [string, string] => ['Note', note]),
        ]),
        ...settingFacts(reading).map(([label, value]): [string, string] => [`Chosen: ${label.toLowerCase()}`, value]),
      ],
    }),
  );
  return [run, ...operations, ...inputs];
}

/** A side with no members gets no section. */
const isReported = ({ side, count }: Anomalies) => side === undefined || count > 0;

export const hasSeveralSets = (operation: OperationAudit): boolean =>
  openFindings(operation).filter(isReported).length > 1;

function sectionTitle(operation: OperationAudit, found: Anomalies): string {
  const which = found.source ? `${found.keyFields.join(', ')} in ${found.source}` : found.dataset;
  return (
    operationTitle(operation) + (found.isAccepted ? ' (accepted)' : hasSeveralSets(operation) ? ` (${which})` : '')
  );
}

/** A sheet of rows, with a column that says whether each one's key is new or still open. */
function withChanges(sheet: Sheet, { leads }: RowList, newLeads: Set<number>): Sheet {
  const word = (at: number) => CHANGE_WORDS[newLeads.has(leads[at] as number) ? 'new' : 'open'];
  return {
    ...sheet,
    about: [...sheet.about, 'Change'],
    read: async (from, to) =>
      (await sheet.read(from, to)).map((row, at) => row.toSpliced(sheet.about.length, 0, word(from + at))),
  };
}

/** The sheets of a section, for all its rows or some. */
export function sheetsOf(
  files: Files,
  { found, explanation, changes }: Pick<Section, 'found' | 'explanation' | 'changes'>,
  list: RowList,
  isShown?: (lead: number) => boolean,
): Pick<Section, 'rows' | 'keys'> {
  const causes = found.hints?.explainRows ? explanation : undefined;
  const rows = anomalySheet(files, found, list, causes, isShown);
  return {
    rows: changes ? withChanges(rows, list, changes.newLeads) : rows,
    keys: () => keySheet(files, found, list, causes, !!found.amounts),
  };
}

export async function buildReport(
  files: Files,
  audit: Audit,
  standing: Standing,
  lookInto: (operation: OperationAudit, found: Anomalies) => Promise<Pick<Section, 'explanation' | 'changes'>>,
): Promise<Report> {
  const sections: Section[] = [];
  for (const operation of audit.operations) {
    for (const found of operation.anomalies.filter(isReported)) {
      const { explanation, changes } = await lookInto(operation, found);
      sections.push({
        title: sectionTitle(operation, found),
        operation,
        found,
        explanation,
        changes,
        ...sheetsOf(files, { found, explanation, changes }, await readRowList(files, found)),
        nearDuplicates:
          !found.hints?.explainRows && explanation?.hints.size
            ? nearDuplicateSheet(files, found, explanation)
            : undefined,
      });
    }
  }
  const title =
    audit.run === undefined ? audit.dtp : `${audit.dtp}, run ${audit.run}${standing.undone ? ' (undone)' : ''}`;
  const separator = sections[0]?.found.table.separator ?? ',';
  return { audit, title, ...standing, separator, summary: summarise(audit, sections, standing), sections };
}

/** A sheet's rows, a batch at a time. */
export async function* sheetBatches<Row>(
  sheet: Omit<Sheet, 'read'> & { read(from: number, to: number): Promise<Row[]> },
  job: Job,
  from = 0,
  to = sheet.length,
): AsyncGenerator<Row[]> {
  const size = Math.ceil(150_000 / (sheet.about.length + sheet.fields.length));
  for (let at = from; at < to; at += size) {
    await checkpoint(job, 'Writing rows', at / sheet.length);
    yield await sheet.read(at, Math.min(to, at + size));
  }
}
