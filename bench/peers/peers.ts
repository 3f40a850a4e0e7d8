// The same jobs as a competent user would write them. Each resolves to the rows missing, deleted or read.
import { AsyncDuckDB, DuckDBDataProtocol, VoidLogger } from '@duckdb/duckdb-wasm';
import workerUrl from '@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js?url';
import wasmUrl from '@duckdb/duckdb-wasm/dist/duckdb-eh.wasm?url';
import * as XLSX from '@e965/xlsx';
import * as aq from 'arquero';
import Papa from 'papaparse';
import { missingSql, monthEndSql, repeatsSql } from './sql';

let since = 0;

const eachRow = (file, visit) =>
  new Promise((complete, error) =>
    Papa.parse(file, { header: true, skipEmptyLines: true, chunk: ({ data }) => data.forEach(visit), complete, error }),
  );
const keyOf = (row, keys) => keys.map((key) => row[key]).join('\0');

const papaParse = {
  async missing([target, source], keys) {
    const [known, missing] = [new Set(), []];
    await eachRow(source, (row) => known.add(keyOf(row, keys)));
    await eachRow(target, (row) => known.has(keyOf(row, keys)) || missing.push(row));
    return missing.length;
  },
  async repeats([target], keys) {
    const kept = new Map();
    let rows = 0;
    await eachRow(target, (row) => {
      const key = keyOf(row, keys);
      const best = kept.get(key);
      if (!best || Number(row.Amount) > Number(best.Amount)) kept.set(key, row);
      rows++;
    });
    return rows - kept.size;
  },
};

const frame = async (file) => aq.fromCSV(await file.text());
const arquero = {
  missing: async ([target, source], keys) =>
    (await frame(target)).antijoin(await frame(source), [keys, keys]).numRows(),
  async repeats([target], keys) {
    const table = await frame(target);
    return (
      table.numRows() -
      table
        .orderby(aq.desc('Amount'))
        .dedupe(...keys)
        .numRows()
    );
  },
};

const sheetJs = {
  async read([file]) {
    const { Sheets, SheetNames } = XLSX.read(await file.arrayBuffer(), {
      dense: true,
      cellText: false,
      cellHTML: false,
    });
    return Sheets[SheetNames[0]]['!data'].length - 1;
  },
  /** The clock starts again once it has the rows. */
  async write([file]) {
    const { data } = Papa.parse((await file.text()).trimEnd());
    since = performance.now();
    const book = XLSX.utils.book_new(XLSX.utils.aoa_to_sheet(data, { dense: true }), 'Anomalies');
    XLSX.write(book, { type: 'array', compression: true });
    return data.length - 1;
  },
};

const database = new AsyncDuckDB(new VoidLogger(), new Worker(workerUrl));
await database.instantiate(new URL(wasmUrl, location.href).href);
const connection = await database.connect();
const one = async (sql) => Number((await connection.query(sql)).getChildAt(0).get(0));

async function relations(files, load) {
  const names = [];
  for (const [at, file] of files.entries()) {
    await database.registerFileHandle(`${at}.csv`, file, DuckDBDataProtocol.BROWSER_FILEREADER, true);
    if (load) await connection.query(`CREATE TABLE t${at} AS FROM read_csv('${at}.csv')`);
    names.push(load ? `t${at}` : `read_csv('${at}.csv')`);
  }
  return names;
}

const duckDb = (load) => ({
  missing: async (files, keys) => one(missingSql(...(await relations(files, load)), keys)),
  repeats: async (files, keys) => one(repeatsSql(...(await relations(files, load)), keys)),
  monthEnd: async (files, keys) => one(monthEndSql(...(await relations(files, load)), keys)),
  async references(files) {
    const [facts, ...sources] = await relations(files, load);
    await connection.query('CREATE TABLE log (relation INTEGER, facts BIGINT, key VARCHAR)');
    for (const [at, field] of ['Product', 'Customer'].entries()) {
      await connection.query(`CREATE TABLE ${field}s AS SELECT *, row_number() OVER () AS sk FROM ${sources[at]};
        INSERT INTO log SELECT ${at}, count(*), ${field} FROM ${facts} ANTI JOIN ${field}s USING (${field}) WHERE ${field} IS NOT NULL GROUP BY ALL;
        INSERT INTO ${field}s SELECT key, NULL, (SELECT max(sk) FROM ${field}s) + row_number() OVER () FROM log WHERE relation = ${at}`);
    }
    await connection.query(`CREATE TABLE resolved AS SELECT f.*, p.sk AS Product_SK, c.sk AS Customer_SK
      FROM ${facts} AS f LEFT JOIN Products AS p USING (Product) LEFT JOIN Customers AS c USING (Customer)`);
    return one('SELECT count(*) FROM log');
  },
  read: async (files) => one(`SELECT count(*) FROM ${await relations(files, load)}`),
});

const peers = { papaParse, arquero, sheetJs, loadThenQuery: duckDb(true), offTheFile: duckDb(false) };

window.runPeer = async (peer, work, keys) => {
  since = performance.now();
  const answer = await peers[peer][work]([...document.querySelector('input').files], keys);
  document.querySelector('output').textContent = answer;
  await new Promise(requestAnimationFrame);
  return { answer, seconds: (performance.now() - since) / 1000 };
};
