// How an operation makes a table or adds fields. Each call gives the new fields their types, asks about an unsettled
// field if the cells depend on it, and keeps or sets where each row came from.

import type { Value } from '../base/engine';
import { Refusal } from '../base/problem';
import { findName, quoted } from '../base/words';
import { cellCopier, commonField, type DatasetField } from '../query/common-format';
import type { DatasetSql } from '../query/dataset-sql';
import { formulaOperand } from '../query/keys';
import type { Scope, Typed } from '../query/scope';
import { withFields } from '../tables/added-fields';
import type { Cell } from '../tables/body';
import { stackTables } from '../tables/stack';
import type { Table } from '../tables/table';
import { type NewField, numberedRows } from '../tables/table';
import { BodyWriter, placeFields } from '../tables/written-body';
import { conversionBetween, converter, showsConvention } from '../values/conversion';
import { ISO_DAY } from '../values/day-spellings';
import { plainNumber } from '../values/plain-number';
import type { Notation } from '../values/profile';
import type { Step } from './step';

/** A new field whose cells come from a query. */
export type Column = { name: string } & (
  | {
      value: Typed;
      /** It is written like the first of these fields that shows a decimal mark or an order of day and month. */
      like?: DatasetField[];
      /** SQL for a currency to write after the value, or empty text. */
      unit?: string;
    }
  | {
      /** SQL for a cell of that field, as it is spelled. The new field is read as that one is. */
      cell: string;
      of: DatasetField;
    }
);

export interface Query {
  columns: Column[];
  /** All that follows the columns, but for any order: `FROM … GROUP BY …`. */
  from: string;
  /** SQL for a whole number by which the rows are ordered. No two rows may share it. */
  place: string;
}

/** For one column: the new field, the SQL for its values, and a function that turns each value into a cell. */
function planColumn(column: Column) {
  const { name } = column;
  if ('cell' in column)
    return {
      field: { name, ...commonField([column.of]).field },
      sql: column.cell,
      text: (value: Value) => value as Cell,
    };
  const { sql, type } = column.value;
  const { notation } = formulaOperand(name, column.value).profile;
  const own: Notation | undefined = notation?.kind === 'date' ? { ...notation, days: [ISO_DAY] } : notation;
  const model = column.like
    ?.map(({ side, field }) => side.profile(field))
    .find(
      (other) => !other.rival && other.notation && other.notation.kind === own?.kind && showsConvention(other.notation),
    )?.notation;
  const convert = converter(
    conversionBetween(own && (column.unit ? ({ ...own, style: 'dressed' } as Notation) : own), model),
  );
  const written = column.unit ? `rtrim((${sql})::VARCHAR || ' ' || ${column.unit})` : `(${sql})::VARCHAR`;
  return {
    field: { name, declared: (model ?? own)?.format },
    sql: type === 'DOUBLE' ? `if(isfinite(${sql}), ${sql}, NULL)` : written,
    text(value: Value): Cell {
      // A double's last two digits are noise from division.
      const text = typeof value === 'number' ? plainNumber(Number(value.toPrecision(15))) : (value as Cell);
      return text && convert(text);
    },
  };
}

/** Builds a query under `Step.settle`. Returns its fields, and its rows in order, each as its place and its cells. */
async function settleQuery(step: Step, build: (scope: Scope) => Promise<Query>) {
  const { scope, columns, select } = await step.settle(
    async (scope) => {
      const query = await build(scope);
      const columns = query.columns.map(planColumn);
      const select = `SELECT ${[query.place, ...columns.map(({ sql }) => sql)].map((sql, at) => `${sql} AS c${at}`).join(', ')} ${query.from}`;
      return {
        scope,
        columns,
        select,
        digest: await scope.one(`SELECT sum(hash(result))::VARCHAR FROM (${select}) AS result`),
      };
    },
    ({ digest }) => digest,
  );
  async function* batches(): AsyncGenerator<[place: number, cells: Cell[]][]> {
    for await (const batch of scope.batches(`${select} ORDER BY 1`))
      yield batch.map((row) => [row[0] as number, columns.map(({ text }, at) => text(row[at + 1] ?? null))]);
  }
  return { fields: columns.map(({ field }): NewField => field), batches };
}

/** The target with fields added or replaced, and how many of the new cells are empty. No other cell is copied. */
export async function addFields(step: Step, build: (scope: Scope, target: DatasetSql) => Promise<Column[]>) {
  const { table } = step.scope().side('target');
  const { fields, batches } = await settleQuery(step, async (scope) => {
    const target = scope.side('target');
    return { columns: await build(scope, target), from: `FROM ${target.from()}`, place: target.row };
  });
  let emptyCells = 0;
  const result = await withFields(step.files, table, fields, async (writer) => {
    for await (const batch of batches()) {
      for (const [row, cells] of batch) {
        for (const cell of cells) if (!cell) emptyCells++;
        writer.skipTo(row);
        writer.add(0, 0, cells);
      }
      step.job.report({ label: `Writing ${fields[0]?.name}`, fraction: writer.rowCount / numberedRows(table) });
      await writer.flush();
    }
  });
  return { table: result, emptyCells };
}

/**
 * Makes a new table from a query's rows. They come from no file, so their lines are numbered from 1, and `origin` is
 * shown in place of a file's name.
 */
export async function tableFrom(step: Step, origin: string, build: (scope: Scope) => Promise<Query>): Promise<Table> {
  const { fields, batches } = await settleQuery(step, build);
  const names = fields.map(({ name }) => name);
  const twice = names.find((name, at) => findName(names.slice(0, at), name) !== undefined);
  if (twice !== undefined) throw new Refusal('settings', `Two fields of ${origin} would be called ${quoted(twice)}.`);
  const writer = new BodyWriter(step.files, fields.length);
  for await (const batch of batches()) {
    for (const [, cells] of batch) writer.add(writer.rowCount + 1, 0, cells, true);
    await writer.flush();
  }
  const body = await writer.close();
  const { separator, plainUtf8 } = step.scope().side('target').table;
  return {
    bodies: [body],
    fields: placeFields(fields),
    rowCount: body.rowCount,
    origins: [origin],
    separator,
    plainUtf8,
  };
}

/**
 * A new table of the rows of several sides, one under the other, each with its file and line. `from` names the field of
 * each side that fills a new one. `rewritten` has, for each side, the fields whose cells were put into the common
 * format.
 */
export async function stackSides(step: Step, keys: string[], mapped: { name: string; from: (string | undefined)[] }[]) {
  const columns = await step.settle(
    async (scope) =>
      mapped.map(({ name, from }) => {
        const parts = keys.map((key, at) => {
          const [side, own] = [scope.side(key), from[at]];
          return own === undefined ? undefined : { side, field: side.field(own) };
        });
        const { field, notation } = commonField(parts.filter((part) => part !== undefined));
        return { field: { name, ...field }, copiers: parts.map((part) => part && cellCopier(part, notation)) };
      }),
    (found) => found.flatMap(({ copiers }) => copiers.map((copier) => copier?.change)),
  );
  const layers = keys.map((key, at) => ({
    table: step.scope().side(key).table,
    columns: columns.map(({ copiers }) => copiers[at]?.rule ?? {}),
  }));
  const fields = columns.map(({ field }) => field);
  return {
    table: await stackTables(step.files, fields, layers, step.job),
    rewritten: keys.map((_, at) => columns.flatMap(({ field, copiers }) => (copiers[at]?.rewrites ? field.name : []))),
  };
}
