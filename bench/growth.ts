// Jobs in which every row could be held against every other. Each is timed at three sizes, each ten times the last.
import { generated } from './inputs';

const day = (n) => new Date(Date.UTC(1900, 0, 1 + n)).toISOString().slice(0, 10);
const check = (settings) => ({ operation: 'check-missing-keys', target: 'T', source: 'S', ...settings });
const validBetween = [{ date: 'Day', from: 'From', to: 'To' }];
const match = [{ target: 'Key', source: 'Key' }];

/** Versions of two days each, and postings of which every tenth falls in the gap after one. */
const VERSIONS = {
  rows: 1500,
  target: ['Key,Day', (n) => `K${n % 2},${day(n * 3 + (n % 10 ? 1 : 2))}`],
  source: ['Key,From,To', (n) => `K${n % 2},${day(n * 3)},${day(n * 3 + 1)}`],
};

/** The same letters, with dashes where the number has its ones. */
const dashed = (n) => [...'ABCDEFGHJKLMNPQRST'].map((letter, at) => letter + ((n >> at) & 1 ? '-' : '')).join('');

const CASES = {
  'contains, with one repeated key and a tolerance': {
    rows: 1000,
    target: ['Key,Amount', (n) => `K,${n}.50`],
    source: ['Key,Amount', (n) => `K,${n}.${n % 10 ? 51 : 90}`],
    operation: {
      operation: 'expectation',
      expect: 'contains',
      first: { dataset: 'T' },
      second: { dataset: 'S' },
      key: ['Key'],
      tolerance: '0.02',
      countAll: true,
    },
  },
  'Valid-between with no pair': { ...VERSIONS, operation: check({ validBetween }) },
  'Valid-between with two keys of many versions': { ...VERSIONS, operation: check({ match, validBetween }) },
  'A range condition with no pair': {
    rows: 10_000,
    target: ['Key,Number', (n) => `K,${n * 3 + (n % 10 ? 1 : 2)}`],
    source: ['Low,High', (n) => `${n * 3},${n * 3 + 1}`],
    operation: check({ conditions: ['target.Number BETWEEN source.Low AND source.High'] }),
  },
  'Causes among keys that differ only in dashes': {
    rows: 50,
    target: ['Key,Amount', (n) => `${dashed(n * 2)},1.50`],
    source: ['Key,Name', (n) => `${dashed(n * 2 + 1)},Rent`],
    operation: check({ match }),
    hasCauses: true,
  },
};

export const growthContests = (ours) =>
  Object.entries(CASES).map(([title, { rows, target, source, operation, hasCauses }], at) => {
    const script = `for (const [at, name] of ['T', 'S'].entries()) await ask('addDataset', { name, uploads: [await hand(files[at])] });
      restart();
      const { run, operations: [{ counts, problem }] } = await ask('run', { dtp: { name: 'Check', operations: [${JSON.stringify(operation)}] } });
      if (problem) throw new Error(problem.message);
      if (${hasCauses}) await ask('causes', { audit: run, operation: 0, set: 0 });
      return counts.missingRows + (counts.changedRows ?? 0);`;
    const entrant = (count) => {
      const files = [target, source].map(([head, row], side) =>
        generated(`growth-${at}-${side}-${count}.csv`, head, count, row),
      );
      return [`Tieout, ${count.toLocaleString('en-US')} rows`, ours(files, script)];
    };
    return { title, entrants: Object.fromEntries([rows, rows * 10, rows * 100].map(entrant)) };
  });
