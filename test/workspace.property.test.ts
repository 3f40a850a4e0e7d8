// Plays random gestures against a model that knows only which keys each dataset has, and which datasets each DTP uses.
import { unzipSync } from 'fflate';
import { expect, test } from 'vitest';
import { dtpFromYaml } from '../src/core/workspace/dtp-file';
import { seeded } from './seeded';
import { fresh, scratchFolder } from './support';

const SEQUENCES = Number(process.env.RUNS ?? 4);
const STEPS = 45;

const fileOf = (keys) => `k,v\n${keys.map((key) => `${key},1.25\n`).join('')}`;

/** The first step would show at once if it were ever applied to its own result. */
const operationsOn = (target, source) => [
  { operation: 'calculate-field', target, field: 'v', formula: 'v * 2' },
  { operation: 'check-missing-keys', target, source, match: [{ target: 'k', source: 'k' }], amount: 'v' },
];

function expectedOf({ datasets }, { target, source, exceptions }) {
  const [ledger, chart, accepted = { keys: [] }] = [target, source, exceptions].map((name) => datasets[name]);
  if (!ledger || !chart || (exceptions && !datasets[exceptions])) return undefined;
  const missing = ledger.keys.filter((key) => !chart.keys.includes(key) && !accepted.keys.includes(key));
  return {
    missing,
    amounts: { checked: (ledger.keys.length * 2.5).toFixed(2), missing: (missing.length * 2.5).toFixed(2) },
  };
}

async function play(seed) {
  const random = seeded(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const someKeys = () => [...'ABCDEF'].filter((_, at) => at === 0 || random() < 0.5);
  const folder = scratchFolder()('w');
  let tieout = fresh({ workspace: folder });
  const replayer = fresh();
  const call = (method, request) => tieout.call(method, request);
  let model = { datasets: {}, dtps: {} };
  /** The model and the workspace before each gesture that can still be taken back. */
  let past = [];
  const [signed, replayed, played] = [new Map(), new Set(), new Set()];
  let [made, lastRun] = [0, undefined];
  const kinds = (kind) => Object.keys(model.datasets).filter((name) => model.datasets[name].kind === kind);
  const upload = (keys) =>
    tieout.uploads(random() < 0.1 ? '' : fileOf(keys), `file ${'abcdefghij'[made++ % 10]}${made}.csv`);

  async function observe() {
    const { datasets, dtps, runs } = await call('overview');
    const rows = [];
    for (const { name } of datasets) rows.push(await tieout.dataset(name));
    const standing = runs.filter(({ undone, status }) => !undone && status !== 'error');
    return { datasets, dtps, rows, runs: standing.map(({ outdated, ...run }) => run) };
  }

  async function run(id, request = {}) {
    const audit = await call('run', { dtp: id, ...request });
    if (audit.status === 'error') throw new Error(audit.verdict);
    return audit;
  }

  /** Each changes the workspace, then the model. One that returns false had nothing to act on. */
  const gestures = {
    async add() {
      const [kind, keys] = [
        kinds('chart').length > kinds('ledger').length ? 'ledger' : pick(['ledger', 'chart']),
        someKeys(),
      ];
      model.datasets[await call('addDataset', { name: `${kind} ${made}`, uploads: await upload(keys) })] = {
        kind,
        keys,
      };
    },
    async load() {
      const [dataset, keys] = [pick([...kinds('ledger'), ...kinds('chart')]), someKeys()];
      if (!dataset) return false;
      const join = random() < 0.4 ? { replaces: [] } : undefined;
      await call('loadFiles', { loads: [{ dataset, uploads: await upload(keys), join }] });
      model.datasets[dataset].keys = join ? [...model.datasets[dataset].keys, ...keys] : keys;
    },
    async join() {
      const datasets = kinds('ledger').slice(-2);
      if (datasets.length < 2) return false;
      const joined = await call('joinDatasets', { datasets });
      const keys = datasets.flatMap((name) => model.datasets[name].keys);
      const left = (await call('overview')).datasets.map(({ name }) => name);
      for (const name of datasets.filter((each) => !left.includes(each))) {
        expect(Object.values(model.dtps).map(({ target }) => target)).not.toContain(name);
        delete model.datasets[name];
      }
      model.datasets[joined] = { kind: 'ledger', keys };
    },
    async rename() {
      const dataset = pick(Object.keys(model.datasets));
      if (!dataset) return false;
      const name = await call('renameDataset', { dataset, name: `Renamed ${made++}` });
      model.datasets[name] = model.datasets[dataset];
      delete model.datasets[dataset];
      for (const uses of Object.values(model.dtps))
        for (const role in uses) if (uses[role] === dataset) uses[role] = name;
    },
    async make() {
      const [target, source] = [pick(kinds('ledger')), pick(kinds('chart'))];
      if (!target || !source) return false;
      const dtp = {
        name: `Close ${made++}`,
        datasets: { [target]: { from: 'loaded' } },
        operations: operationsOn(target, source),
      };
      model.dtps[await call('addDtp', { dtp })] = { target, source };
    },
    async copy() {
      const saved = pick((await call('overview')).dtps);
      if (!saved) return false;
      model.dtps[await call('addDtp', { dtp: saved.dtp, copyOf: saved.id })] = { ...model.dtps[saved.id] };
    },
    async run() {
      const [id, keys] = [pick(Object.keys(model.dtps)), random() < 0.5 ? someKeys() : undefined];
      if (!id) return false;
      const { target } = model.dtps[id];
      const brings = keys && model.datasets[target];
      const audit = await run(id, { loads: brings ? [{ dataset: target, uploads: await upload(keys) }] : [] });
      if (brings) model.datasets[target].keys = keys;
      expect(audit.operations[1].amounts).toMatchObject(expectedOf(model, model.dtps[id]).amounts);
      lastRun = { id, audit, missing: expectedOf(model, model.dtps[id]).missing };
    },
    async accept() {
      if (!lastRun?.missing.length || !model.dtps[lastRun.id]) return false;
      const { id, audit, missing } = lastRun;
      const accepting = { findings: { audit: audit.run, operation: 1, set: 0 }, reason: 'Known', name: 'C', upTo: '' };
      const { definition, operations } = await run(id, { accepting });
      const { exceptions } = definition.operations[1];
      model.dtps[id].exceptions = exceptions;
      model.datasets[exceptions] = {
        kind: 'exceptions',
        keys: [...(model.datasets[exceptions]?.keys ?? []), ...missing],
      };
      expect(operations[1].amounts).toMatchObject(expectedOf(model, model.dtps[id]).amounts);
    },
    async sign() {
      if (!lastRun || signed.size > 1) return false;
      await call('sign', { run: lastRun.audit.run, name: 'Controller' });
      signed.set(lastRun.audit.run, lastRun.audit);
    },
    async delete() {
      const [dataset, id, { number } = {}] = [
        Object.keys(model.datasets),
        Object.keys(model.dtps),
        (await call('overview')).runs,
      ].map(pick);
      const what = pick([dataset, id, number].filter(Boolean));
      if (!what) return false;
      if (what === number) await call('deleteRuns', { runs: [number] });
      else await (what === id ? call('deleteDtp', { id }) : call('deleteDataset', { dataset }));
      delete model.datasets[what];
      delete model.dtps[what];
    },
    cleanUp: () => call('cleanUp', { keepRuns: pick([0, 1]) }),
    undo: () => call('undo', {}),
    async reopen() {
      tieout = fresh({ workspace: folder });
    },
  };

  async function checkResults() {
    const { datasets, dtps } = await call('overview');
    expect(datasets.map(({ name }) => name).sort()).toEqual(Object.keys(model.datasets).sort());
    for (const saved of dtps.slice(-2)) {
      const { operations } = (await call('preview', saved)).audit;
      expect(operations[1].amounts ?? 'no result').toEqual(
        expectedOf(model, model.dtps[saved.id])
          ? expect.objectContaining(expectedOf(model, model.dtps[saved.id]).amounts)
          : 'no result',
      );
    }
  }

  async function checkEvidence() {
    for (const [number, { verdict }] of signed) {
      const entries = unzipSync(await tieout.download('evidence', { run: number }));
      const text = (name) => Buffer.from(entries[name]).toString();
      const parts = JSON.stringify(
        Object.keys(entries)
          .filter((name) => /^inputs|yaml$/.test(name))
          .map(text),
      );
      // The same DTP on the same files has been replayed already.
      if (replayed.size === replayed.add(parts).size) continue;
      const { datasets, ...dtp } = dtpFromYaml('dtp.yaml', text('dtp.yaml'));
      const loads = [];
      for (const [dataset, { files, read }] of Object.entries(datasets)) {
        const uploads = await replayer.uploads(
          files.map((path) => ({ name: path.split('/').at(-1), content: text(path) })),
        );
        loads.push({ dataset, uploads, reading: read });
      }
      expect((await replayer.call('run', { dtp: { ...dtp, name: `Replay ${replayed.size}` }, loads })).verdict).toBe(
        verdict,
      );
    }
  }

  const weighted = [...Object.keys(gestures), 'run', 'run', 'run', 'undo', 'undo', 'accept', 'load'];
  let seen = await observe();
  for (let step = 0; step < STEPS; step++) {
    const name = step < 5 ? ['add', 'add', 'add', 'make', 'make'][step] : pick(weighted);
    const before = { model: structuredClone(model), seen };
    const gestureCount = (await call('overview')).history.length;
    const outcome = await gestures[name]().catch((error) =>
      error.name === 'AssertionError' ? Promise.reject(error) : error,
    );
    if (outcome === false) continue;
    const about = `seed ${seed}, step ${step}: ${name} ${outcome instanceof Error ? outcome.message : ''}`;
    seen = await observe();
    if (outcome instanceof Error) {
      expect(outcome.problem?.code, about).not.toBe('internal');
      if (name === 'undo') expect(past, about).toEqual([]);
      model = before.model;
      // Exceptions are kept even if the run that follows fails, as a gesture of their own.
      if (name === 'accept' && (await call('overview')).history.length > gestureCount) {
        await call('undo', {});
        seen = await observe();
      }
      expect(seen, about).toEqual(before.seen);
    } else if (name === 'undo') {
      const earlier = past.pop();
      expect(seen, about).toEqual(earlier.seen);
      model = earlier.model;
    } else if (name === 'reopen') expect(seen, about).toEqual(before.seen);
    else past = name === 'sign' || name === 'cleanUp' ? [] : [...past, before];
    if (!(outcome instanceof Error)) played.add(name);
    await checkResults();
    await checkEvidence();
  }
  return played;
}

test('any sequence of gestures keeps to the model, can be taken back, and leaves signed evidence whole', {
  timeout: 100_000 * SEQUENCES,
}, async () => {
  const played = new Set();
  for (let seed = 1; seed <= SEQUENCES; seed++) for (const name of await play(seed * 7919)) played.add(name);
  expect([...played].sort().join(' ')).toBe(
    'accept add cleanUp copy delete join load make rename reopen run sign undo',
  );
});
