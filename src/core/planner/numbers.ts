// A field's amounts as the pass read them, where that is sure to be how SQL would.

import type { DatasetSql } from '../query/dataset-sql';
import type { Scope } from '../query/scope';
import { segmentsOf } from '../tables/body';
import { withColumns } from '../tables/scan/extract';
import { distinctOf } from '../tables/scan/key-table';
import { ruleOf } from '../tables/scan/part';
import { EXACT_DIGITS, SIMPLE_NUMBER, scaleNumbers } from '../tables/scan/simple-numbers';
import { bodyOf, columnsOf, type Field } from '../tables/table';
import { numberRegExp } from '../values/numbers';
import { distinctRows } from './distinct-rows';

/**
 * Every row's value as a whole number of the last of `places` decimal places, or NaN where it is empty. Nothing unless
 * the shapes of the cells show that all are simple numbers or empty.
 */
export async function numbersOf(
  scope: Scope,
  dataset: DatasetSql,
  field: Field,
  places: number,
): Promise<Float64Array | undefined> {
  const { loader, job } = scope.context;
  const { type, odd, rival, nulls } = dataset.profile(field);
  const notation = type === 'number' && !odd && !rival && !field.rival ? dataset.notation(field) : undefined;
  if (notation?.kind !== 'number' || notation.places > places || notation.wholeDigits + places > EXACT_DIGITS)
    return undefined;
  const body = bodyOf(dataset.table, field);
  const segments = segmentsOf(body).map((segment) => ({ ...segment, rule: ruleOf(segment, field.column) }));
  const markers = [...nulls, ...segments.flatMap(({ rule }) => rule.nulls ?? [])];
  if (dataset.table.nulls?.length || markers.some((marker) => SIMPLE_NUMBER.test(marker))) return undefined;

  const shapes = await loader.passes.spelledShapes(body, field.column, job);
  const formats = segments.map(({ rule: { conversion = notation, text } }, at) => {
    if (text !== undefined || 'days' in conversion) return undefined;
    const isRead = (cell: string) =>
      markers.includes(cell) || (SIMPLE_NUMBER.test(cell) && numberRegExp(conversion).test(cell));
    return shapes[at]?.cells?.every(([, cell]) => isRead(cell)) ? conversion.format : undefined;
  });
  if (formats.includes(undefined)) return undefined;

  const scaled = new Float64Array(body.rowCount);
  for (const [at, numbers] of (await loader.passes.numbers(body, field.column, job)).entries())
    scaleNumbers(numbers, formats[at] === 'number-comma', places, scaled.subarray(segments[at]?.firstRow));
  return scaled;
}

/** What `sql` makes of a field's cells, for a field with few distinct ones: each text, and which of them a kept row has. */
export async function textsOf(scope: Scope, dataset: DatasetSql, field: Field, sql: string) {
  const { loader, job } = scope.context;
  const fields = dataset.loaded.questioned?.includes(field) ? dataset.loaded.questioned : [field];
  const tuples = await distinctRows(scope, dataset, fields);
  const { keys, positions } = distinctOf(withColumns(tuples.keys, [columnsOf(fields).indexOf(field.column)]));
  const texts: string[] = [];
  const from = dataset.from(await loader.entries([field], keys, job), []);
  for await (const rows of scope.batches(`SELECT ${sql} FROM ${from} ORDER BY ${dataset.row}`))
    for (const [text] of rows) texts.push(text as string);
  return { texts, placeOf: (row: number) => positions[tuples.positions[row] as number] as number };
}
