// npm run bench -- [group…] [--rows N] [--rounds N]
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { startContenders } from './contenders';
import { contests } from './contests';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rows: { type: 'string', default: '1e6' }, rounds: { type: 'string', default: '3' } },
});
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Entrants take turns, round after round, so that the machine's drift falls on all alike. */
async function hold({ title, entrants, alike }) {
  const results = new Map(Object.keys(entrants).map((name) => [name, []]));
  for (let round = 0; round < Number(values.rounds); round++) {
    for (const [name, measure] of Object.entries(entrants)) {
      results.get(name).push(
        await Promise.resolve()
          .then(measure)
          .catch((error) => ({ failure: error.message.split('\n')[0].slice(0, 100) })),
      );
    }
  }
  const answers = new Set([...results.values()].flat().flatMap(({ answer }) => answer ?? []));
  const secondsOf = (runs) => median(runs.map(({ seconds }) => seconds));
  const first = secondsOf([...results.values()][0]);
  console.log(`\n${title} (answer: ${[...answers].join(' or ')})`);
  for (const [name, runs] of results) {
    const failure = runs.find((run) => run.failure)?.failure;
    const peak = (key, unit) =>
      runs[0][key] ? `${String(Math.round(Math.max(...runs.map((run) => run[key])))).padStart(7)} ${unit}` : '';
    const figures =
      failure ??
      `${secondsOf(runs).toFixed(2).padStart(7)} s ${(secondsOf(runs) / first).toFixed(2).padStart(6)}×${peak('megabytes', 'MB')}${peak('heap', 'MB of heap')}${peak('longestTask', 'ms longest task')}`;
    console.log(`  ${name.padEnd(36)}${figures}`);
    if (failure && name.startsWith('Tieout')) process.exitCode = 1;
  }
  if (alike && answers.size > 1) throw new Error('The answers differ.');
}

const contenders = await startContenders();
try {
  const groups = contests(contenders, Number(values.rows));
  console.log(`${cpus().length} cores (${process.arch}); median of ${values.rounds}; times relative to each first row`);
  for (const name of positionals.length ? positionals : Object.keys(groups)) {
    if (!groups[name]) throw new Error(`The groups are ${Object.keys(groups).join(', ')}.`);
    for (const contest of await groups[name]()) await hold(contest);
  }
} finally {
  await contenders.stop();
}
