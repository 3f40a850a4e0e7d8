import type { Job } from '../base/job';
import { allOf, anyOf, literal } from '../sql/quoting';
import { type Field, requireField, shownFields, type Table } from '../tables/table';
import { restOrderSql, restSql, textSql, valueSql } from '../values/profile';
import { ROW, textColumn } from './loader';
import type { Services } from './services';

export interface Browsing {
  sort?: { field: string; descending: boolean };
  /** Text that some cell of the row holds, in any letter case. */
  search?: string;
  /** Text that a field's cell holds. `null` asks for empty cells. */
  filters?: { field: string; text: string | null }[];
}

export const isBrowsing = ({ sort, search, filters }: Browsing): boolean => !!(sort || search || filters?.length);

/** The numbers of the rows that pass, in order. Worked out once, so that any page of them is quick. */
export async function browse(
  { engine, loader, profiler }: Services,
  dataset: string,
  table: Table,
  { sort, search, filters = [] }: Browsing,
  job: Job,
) {
  const field = (name: string) => requireField(table, dataset, name);
  const searched = search ? shownFields(table) : [];
  const fields = [...searched, ...filters.map((filter) => field(filter.field)), ...(sort ? [field(sort.field)] : [])];
  await loader.load(table, fields, job);

  const holds = (within: Field, text: string) =>
    `contains(lower(nfc_normalize(${textColumn(within)})), lower(${literal(text.normalize('NFC'))}))`;
  const conditions = search ? [anyOf(searched.map((within) => holds(within, search)))] : [];
  for (const { field: name, text } of filters) {
    const within = field(name);
    conditions.push(
      text === null
        ? `${textSql(textColumn(within), await profiler.profile(table, within, job))} IS NULL`
        : holds(within, text),
    );
  }
  const order: string[] = [];
  if (sort) {
    const [cell, profile] = [textColumn(field(sort.field)), await profiler.profile(table, field(sort.field), job)];
    const notation = profile.codes === 'leading-zeros' ? undefined : profile.notation;
    const rest = notation && restSql(cell, profile, notation);
    const byValue = notation ? [valueSql(cell, profile, notation), ...(rest ? [restOrderSql(rest)] : [])] : [];
    const byText = byValue.length === 0 || profile.odd ? [textSql(cell, profile)] : [];
    order.push(...[...byValue, ...byText].map((term) => `${term} ${sort.descending ? 'DESC' : 'ASC'} NULLS LAST`));
  }
  job.report({ label: sort ? 'Sorting' : 'Searching' });
  const sql = `SELECT ${ROW} FROM ${loader.rows(table, fields)} WHERE ${allOf(conditions)} ORDER BY ${[...order, ROW].join(', ')}`;
  return (await engine.integers(sql, job))[0] as Int32Array;
}
