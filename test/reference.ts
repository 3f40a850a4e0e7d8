import fc from 'fast-check';

export const SEED = 20_270_103;

export const NAMES = [
  'a.b',
  '"',
  '*',
  'rowid',
  'order',
  '__proto__',
  'ID',
  'id',
  '#row',
  'from',
  "it's",
  'x y',
  'Größe',
  '=1+1',
  'a,b',
  'target',
];
const TEXTS = ['a', 'A', 'b', 'a ', 'é', 'e\u0301', 'x,y', 'x"y', 'two\nlines', '007', 'NA', "'", '%', '😀', '\uffee'];

/** Each kind of field: cells, with the value that each stands for. */
const KINDS = {
  text: fc.constantFrom(...TEXTS).map((text) => ({ text, value: text.normalize('NFC') })),
  whole: fc.integer({ min: -3, max: 12 }).map((value) => ({ text: String(value), value })),
  amount: fc
    .constantFrom(-1250, -5, 0, 950, 1000, 123_456)
    .map((cents) => ({ text: (cents / 100).toFixed(2), value: cents })),
  day: fc
    .constantFrom([2025, 12, 31], [2026, 1, 25], [2026, 2, 13])
    .chain(([y, m, d]) =>
      fc.constantFrom(`${d}.${m}.${y}`, `${y}-${m}-${d}`).map((text) => ({ text, value: y * 10_000 + m * 100 + d })),
    ),
};
const NULL = { text: null, value: null };

/** Two tables of the same awkwardly named fields, with NULLs and repeats. The last field makes no row empty. */
export const tables = fc
  .uniqueArray(fc.tuple(fc.constantFrom(...NAMES), fc.constantFrom(...Object.keys(KINDS))), {
    minLength: 1,
    maxLength: 4,
    selector: ([name]) => name,
  })
  .chain((fields) => {
    const cell = (kind) => fc.oneof({ arbitrary: KINDS[kind], weight: 4 }, fc.constant(NULL));
    const rows = fc.array(
      fc.tuple(
        ...fields.map(([, kind]) => cell(kind)),
        fc.constantFrom('p', 'q').map((text) => ({ text, value: text })),
      ),
      { maxLength: 14 },
    );
    return fc.record({
      names: fc.constant([...fields.map(([name]) => name), 'tag']),
      target: rows,
      source: rows,
      key: fc.subarray(
        fields.map((_, at) => at),
        { minLength: 1 },
      ),
    });
  });

export const texts = (rows) => rows.map((row) => row.map(({ text }) => text));

export const missingRows = (target, source, key) =>
  target.filter(
    (row) => !source.some((other) => key.every((at) => row[at].value !== null && row[at].value === other[at].value)),
  );

function compare(a, b, descending) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return (typeof a === 'number' ? a - b : Buffer.compare(Buffer.from(a), Buffer.from(b))) * (descending ? -1 : 1);
}

/** `order` is a list of `[column, descending]`. */
export const keptRows = (rows, key, order) =>
  rows.filter((row) => {
    if (key.every((at) => row[at].value === null)) return true;
    const group = rows.filter((other) => key.every((at) => other[at].value === row[at].value));
    return (
      group.sort((a, b) =>
        order.reduce((found, [at, descending]) => found || compare(a[at].value, b[at].value, descending), 0),
      )[0] === row
    );
  });
