// Fetches both sides with the drivers alone, one after the other, and keeps nothing.
import { once } from 'node:events';
import mysql from 'mysql2';
import pg from 'pg';

const { TIEOUT_POSTGRES, TIEOUT_MYSQL } = process.env;
const sql = process.argv[2];
let rows = 0;

const client = new pg.Client(TIEOUT_POSTGRES);
await client.connect();
await once(
  client.query(new pg.Query({ text: sql, rowMode: 'array' })).on('row', () => rows++),
  'end',
);
await client.end();

const connection = mysql.createConnection(TIEOUT_MYSQL);
await once(
  connection.query({ sql, rowsAsArray: true }).on('result', () => rows++),
  'end',
);
connection.end();
console.log(String(rows / 2));
