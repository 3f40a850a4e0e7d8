import { Refusal } from '../base/problem';
import type { Files } from '../base/store';
import { count } from '../base/words';
import { checkCurrencyCount, type Measured } from '../query/measured';
import type { Classification, Classified, Fetched } from '../query/remote';
import type { Scope } from '../query/scope';
import type { Cell } from '../tables/body';
import type { Table } from '../tables/table';
import { BodyWriter, placeFields } from '../tables/written-body';
import { scaled, Totals } from '../values/money';
import { cellOf } from './columns';
import type { TrinoDatasetSql } from './dataset-sql';

const MOST_FETCHED = 50_000_000;

/** One scan gives both counts and rows, so they agree even on a table that is being written to. */
function classificationSql({ from, state, fetched, cells, key, terms = [], rest, amount }: Classification): string {
  const sorts = [...key, ...terms.map(({ sql }) => sql), ...rest];
  const order = sorts.map((_, at) => `sorts[${at + 1}] ${terms[at - key.length]?.order ?? 'ASC NULLS LAST'}`);
  const rank = (parts: number) => (parts ? `dense_rank() OVER (ORDER BY ${order.slice(0, parts).join(', ')})` : '1');
  const wanted = fetched.length ? `state IN (${fetched.join(', ')})` : 'false';
  return `SELECT state, cells, n, CAST(amount AS varchar), CAST(total AS varchar), currency, ${rank(key.length)}, ${rank(key.length + terms.length)}
FROM (
  SELECT state, if(${wanted}, cells) AS cells, count(*) AS n, arbitrary(if(${wanted}, sorts)) AS sorts,
    arbitrary(amount) AS amount, sum(amount) AS total, currency
  FROM (SELECT ${state} AS state, ${cells} AS cells, ROW(${sorts.join(', ')}) AS sorts, ${amount ? `CAST(${amount.sql} AS decimal(38, ${amount.places}))` : 'CAST(NULL AS integer)'} AS amount,
      ${amount?.currency?.sql ?? "''"} AS currency
    FROM ${from})
  GROUP BY 1, 2, currency, amount < 0
)
ORDER BY cells IS NOT NULL, ${order.join(', ')}`;
}

export async function classify(
  files: Files,
  scope: Scope,
  query: Classification,
  sides: TrinoDatasetSql[],
): Promise<Classified> {
  const places = query.amount?.places ?? 0;
  const totals = new Map<number, { rows: number; amounts: Totals; unvalued: number }>();
  const parts = sides.map((side) => ({
    side,
    types: side.columns.map(({ type }) => type),
    writer: new BodyWriter(files, side.columns.length),
    found: { states: [], leads: [], tied: [], amounts: [], currencies: [] } as Omit<Fetched, 'table'>,
    lead: { row: 0, key: -1, rank: -1 },
  }));
  let [complete, size, lastKey] = [true, 0, -1];
  fetching: for await (const batch of scope.batches(classificationSql(query))) {
    for (const [state, cells, rows, amount, total, currency, key, rank] of batch as [
      number,
      Cell,
      number,
      Cell,
      Cell,
      string,
      number,
      number,
    ][]) {
      complete = cells === null || key === lastKey || size < (query.enough ?? Number.POSITIVE_INFINITY);
      if (!complete) break fetching;
      const own = totals.get(state) ?? { rows: 0, amounts: new Totals(), unvalued: 0 };
      totals.set(state, own);
      own.rows += rows;
      if (total === null) own.unvalued += rows;
      else own.amounts.add(currency, scaled(total, places));
      checkCurrencyCount(own.amounts, query.amount?.currency?.field);
      const part = parts.find(({ side }) => side === query.sideOf(state));
      if (cells === null || !part) continue;
      [size, lastKey] = [size + rows, key];
      if (size > MOST_FETCHED)
        throw new Refusal(
          'limit',
          `Trino found over ${count(MOST_FETCHED)} rows to report, which is the limit. Check the keys, or add a filter.`,
        );
      const { writer, found, types } = part;
      if (key !== part.lead.key) part.lead = { row: writer.rowCount, key, rank };
      const row = (JSON.parse(cells) as Cell[]).map((text, at) => cellOf(text, types[at] as string));
      for (let copy = 0; copy < rows; copy++) {
        writer.add(0, 0, row, true);
        found.states.push(state);
        found.leads.push(part.lead.row);
        found.tied.push(rank === part.lead.rank);
        if (query.amount) found.amounts.push(scaled(amount, places));
        if (query.amount?.currency) found.currencies.push(currency);
      }
    }
    for (const { writer } of parts) await writer.flush();
  }

  const fetched: Fetched[] = [];
  for (const { side, writer, found } of parts) {
    const body = await writer.close();
    const table: Table = {
      bodies: [body],
      fields: placeFields(side.table.fields),
      rowCount: body.rowCount,
      origins: [],
      separator: ',',
      excerpt: true,
    };
    fetched.push({ ...found, table });
  }
  const among = (states?: number[]) =>
    [...totals].flatMap(([state, total]) => (states?.includes(state) === false ? [] : total));
  return {
    fetched,
    complete,
    rowsIn: (states?: number[]) => among(states).reduce((sum, { rows }) => sum + rows, 0),
    measured: (states?: number[]): Measured | undefined =>
      query.amount && {
        places,
        totals: Totals.join(among(states).map(({ amounts }) => amounts)),
        empty: among(states).reduce((sum, { unvalued }) => sum + unvalued, 0),
        currency: query.amount.currency && { field: query.amount.currency.field },
        notes: [],
        amountsOf: async (rows) => ({
          amounts: Array.from(rows, (row) => fetched[0]?.amounts[row] as bigint),
          currencies: query.amount?.currency && Array.from(rows, (row) => fetched[0]?.currencies[row] as string),
        }),
      },
  };
}
