import { select } from '../base/engine';
import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import type { FileId } from '../base/store';
import { count, list, quoted } from '../base/words';
import { writeZip } from '../base/zip';
import { readRowList } from '../findings/anomalies';
import { type Entry, totalColumns } from '../findings/sheets';
import { textColumn } from '../query/loader';
import type { Services } from '../query/services';
import type { Cell } from '../tables/body';
import { countDistinct, type RowList, rowsAt } from '../tables/row-list';
import { streamRows } from '../tables/rows';
import { fieldNames, findField, numberedRows, only } from '../tables/table';
import { grouped, Totals } from '../values/money';
import { textSql } from '../values/profile';
import { type Download, freeFileName, safeFileName } from './download';
import { type FactBlock, type Report, runFacts, type Section, settingFacts, sheetsOf, signOffFacts } from './report';
import { xlsxReport, xlsxSheets } from './xlsx';

const MOST_VALUES = 1000;
const NO_ROWS: RowList = { rows: new Int32Array(), leads: new Int32Array(), labels: new Int32Array() };

/**
 * Groups a section's rows by their value of a field. Every value in the dataset is listed, even one with no findings.
 */
async function divide({ engine, loader, profiler, files }: Services, { found }: Section, name: string, job: Job) {
  const field = findField(found.table, name);
  if (!field) return undefined;
  await loader.load(found.table, [field], job);
  const profile = await profiler.profile(found.table, field, job);
  const sql = `SELECT nfc_normalize(${textSql(textColumn(field), profile)}), count(*) FROM ${loader.rows(found.table, [field])} GROUP BY 1 LIMIT ${MOST_VALUES + 1}`;
  const sizes = new Map(await select<[Cell, number]>(engine, sql, job));
  if (sizes.size > MOST_VALUES)
    throw new Refusal(
      'limit',
      `${quoted(field.name)} has over ${count(MOST_VALUES)} values, which is too many workbooks. Split by another field.`,
    );

  const all = await readRowList(files, found);
  const valueIn = new Map<number, Cell>();
  const wanted = Int32Array.from(new Set([...all.rows, ...all.leads])).sort();
  for await (const rows of streamRows(files, only(found.table, [field]), job, 'Splitting the report', wanted)) {
    for (const {
      number,
      cells: [cell = null],
    } of rows)
      valueIn.set(number, cell === null || profile.nulls.includes(cell) ? null : cell.normalize());
  }
  const places = new Map<Cell | undefined, number[]>([...sizes.keys()].map((value) => [value, []]));
  for (const [at, row] of all.rows.entries()) places.get(valueIn.get(row))?.push(at);
  const listOf = (value: Cell): RowList => rowsAt(all, Int32Array.from(places.get(value) ?? []));
  return { sizes, listOf, valueIn };
}

const totalsOf = ({ found }: Section, rows: RowList) => totalColumns(found).cells(Totals.of(rows));

/** The facts for one value's workbook. The audit's messages and inputs cover all values, so they are left out. */
function ownFacts(section: Section, rows: RowList, size: number): FactBlock {
  const { suffixes } = totalColumns(section.found);
  return {
    title: section.title,
    facts: [
      ...(section.found.table.excerpt ? [] : [[`Rows in ${section.found.dataset}`, size] as [string, number]]),
      ['Rows reported', rows.rows.length],
      ['Distinct keys', countDistinct(rows.leads, numberedRows(section.found.table))],
      ...totalsOf(section, rows).flatMap((total, at): [string, string][] =>
        total ? [[`Total reported${suffixes[at]}`, grouped(total)]] : [],
      ),
      ...settingFacts(section.operation.settings),
    ],
  };
}

/** A zip with a workbook for each value of a field, and a summary of values against operations. */
export async function writeSplitReport(services: Services, report: Report, name: string, job: Job): Promise<Download> {
  const { files } = services;
  const { audit, sections } = report;
  const divided: { section: Section; by: NonNullable<Awaited<ReturnType<typeof divide>>> }[] = [];
  const undivided: Section[] = [];
  for (const section of sections) {
    const by = await divide(services, section, name, job);
    if (by) divided.push({ section, by });
    else undivided.push(section);
  }
  if (divided.length === 0) {
    const known = list([...new Set(sections.flatMap(({ found }) => fieldNames(found.table)))].map(quoted), 12);
    throw new Refusal(
      'settings',
      `No dataset that this run reports on has a field ${quoted(name)} to split by.${known && ` They have ${known}.`}`,
    );
  }

  const facts = runFacts(audit, report.undone);
  const taken = new Set(['summary.xlsx', 'not split.xlsx']);
  const entries: { name: string; file: FileId }[] = [];
  const lines: Entry[][] = [];
  const addLine = (value: Cell, workbook: string, listOf: (section: Section) => RowList) =>
    lines.push([
      value,
      workbook,
      ...sections.flatMap((section) => [listOf(section).rows.length, ...totalsOf(section, listOf(section))]),
    ]);

  const values = [...new Set(divided.flatMap(({ by }) => [...by.sizes.keys()]))].sort();
  for (const value of values) {
    const own = divided.map(({ section, by }) => ({ section, by, rows: by.listOf(value) }));
    const book = {
      title: `${report.title}: ${value ?? `empty ${name}`}`,
      summary: [
        {
          title: 'Run',
          facts: [
            ...facts,
            [name, value ?? '(empty)'] as [string, string],
            ...signOffFacts(report.signed && { ...report.signed, comment: '' }),
          ],
        },
        ...own
          .filter(({ section, rows }) => !section.found.isAccepted || rows.rows.length)
          .map(({ section, by, rows }) => ownFacts(section, rows, by.sizes.get(value) ?? 0)),
      ],
      sections: own.map(({ section, by, rows }) => ({
        ...section,
        ...sheetsOf(files, section, rows, (lead) => by.valueIn.get(lead) === value),
        nearDuplicates: undefined,
      })),
    };
    const workbook = freeFileName(
      value?.replace(/\.(?:csv|tsv|txt|xlsx?|parquet)(?:\.gz)?$/i, '') ?? '(empty)',
      'xlsx',
      taken,
    );
    entries.push({ name: workbook, file: await xlsxReport(files, book, job) });
    addLine(value, workbook, (section) => own.find((part) => part.section === section)?.rows ?? NO_ROWS);
  }

  const rest = new Map<Section, RowList>();
  for (const section of undivided.filter(({ rows }) => rows.length > 0))
    rest.set(section, await readRowList(files, section.found));
  if (rest.size > 0) {
    const summary = [
      { title: 'Run', facts },
      ...[...rest].map(([section, rows]) => ownFacts(section, rows, section.found.table.rowCount)),
    ];
    entries.push({
      name: 'Not split.xlsx',
      file: await xlsxReport(
        files,
        { title: `${report.title}: rows with no ${name}`, summary, sections: [...rest.keys()] },
        job,
      ),
    });
    addLine('(no such field)', 'Not split.xlsx', (section) => rest.get(section) ?? NO_ROWS);
  }

  const counted = sections.flatMap(({ title, found }) => [
    { heading: `${title}: rows`, isTotal: false },
    ...totalColumns(found).suffixes.map((suffix) => ({ heading: `${title}: total${suffix}`, isTotal: true })),
  ]);
  const columns = [name, 'Workbook', ...counted.map(({ heading }) => heading)];
  const decimals = counted.flatMap(({ isTotal }, at) => (isTotal ? [at + 2] : []));
  const summary = {
    about: [],
    fields: columns,
    decimals,
    length: lines.length,
    read: async (from: number, to: number) => lines.slice(from, to),
  };
  entries.unshift({ name: 'Summary.xlsx', file: await xlsxSheets(files, [['Summary', summary]], job) });
  return { name: safeFileName(`${report.title} by ${name}`, 'zip'), file: await writeZip(files, entries, job) };
}
