import { selectOne } from '../base/engine';
import type { Job } from '../base/job';
import { shownFields, type Table } from '../tables/table';
import type { FieldType, Format } from '../values/formats';
import { isMixed, textSql } from '../values/profile';
import { fieldNotes } from './field-notes';
import { textColumn } from './loader';
import type { Services } from './services';

export interface FieldDescription {
  name: string;
  type: FieldType;
  format: Format;
  unsettled: boolean;
  notes: string[];
}

/** Every field's type, from all its rows. */
export async function describeFields(
  { files, profiler }: Services,
  table: Table,
  job: Job,
): Promise<FieldDescription[]> {
  await profiler.prepare(table, shownFields(table), job);
  const described: FieldDescription[] = [];
  for (const field of shownFields(table)) {
    const profile = await profiler.profile(table, field, job);
    described.push({
      name: field.name,
      type: profile.type,
      format: profile.type === 'text' ? 'text' : (profile.notation?.format ?? 'text'),
      unsettled: !!profile.rival || !!field.rival || isMixed(profile) || profile.codes === 'decimal-places',
      notes: await fieldNotes(files, table, field, profile),
    });
  }
  return described;
}

/** For each field, how many kept rows are empty, and how many different texts the others hold. */
export async function countCells(
  { engine, loader, profiler }: Services,
  table: Table,
  job: Job,
): Promise<{ empty: number; distinct: number }[]> {
  await loader.load(table, shownFields(table), job);
  const counts = [];
  for (const field of shownFields(table)) {
    job.report({ label: `Counting ${field.name}` });
    const text = textSql(textColumn(field), await profiler.profile(table, field, job));
    const [filled, distinct] = await selectOne<[number, number]>(
      engine,
      `SELECT count(${text}), count(DISTINCT ${text}) FROM ${loader.rows(table, [field])}`,
      job,
    );
    counts.push({ empty: table.rowCount - filled, distinct });
  }
  return counts;
}
