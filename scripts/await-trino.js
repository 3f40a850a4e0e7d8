// Ends once the worker of TIEOUT_TRINO answers a query, and fails if that takes three minutes.
import { setTimeout as sleep } from 'node:timers/promises';
import { countRows } from './trino-query.js';

const WORKERS = "SELECT 1 FROM system.runtime.nodes WHERE NOT coordinator AND state = 'active'";

for (const since = Date.now(); !(await countRows(WORKERS).catch(() => 0)); await sleep(1000)) {
  if (Date.now() - since > 180_000) throw new Error('Trino did not start.');
}
