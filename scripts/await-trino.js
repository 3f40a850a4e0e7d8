// Ends once the worker of TIEOUT_TRINO answers a query, and fails if that takes three minutes.
import { setTimeout as sleep } from 'node:timers/promises';
import { Trino } from 'trino-client';

const trino = Trino.create({
  server: new URL(process.env.TIEOUT_TRINO).origin,
  extraHeaders: { 'X-Trino-User': 'tieout' },
});
const answers = async () => {
  const pages = await trino.query("SELECT 1 FROM system.runtime.nodes WHERE NOT coordinator AND state = 'active'");
  return pages.fold(false, (page, found) => found || page.data?.length > 0);
};

for (const since = Date.now(); !(await answers().catch(() => false)); await sleep(1000)) {
  if (Date.now() - since > 180_000) throw new Error('Trino did not start.');
}
