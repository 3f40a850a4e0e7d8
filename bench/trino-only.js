// Runs one query with Trino's client, and prints how many rows it gave.
import { Trino } from 'trino-client';

const trino = Trino.create({
  server: new URL(process.env.TIEOUT_TRINO).origin,
  extraHeaders: { 'X-Trino-User': 'tieout' },
});
let rows = 0;
for await (const { data = [], error } of await trino.query(process.argv[2])) {
  if (error) throw new Error(error.message);
  rows += data.length;
}
console.log(String(rows));
