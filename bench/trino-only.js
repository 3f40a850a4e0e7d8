// Runs one query on Trino, and prints how many rows it gave.
import { countRows } from '../scripts/trino-query.js';

console.log(String(await countRows(process.argv[2])));
