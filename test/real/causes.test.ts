// Faults planted in real keys. CAUSE_SEEDS=7,8,9 runs other seeds and prints the table of docs/causes.md.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { seeded } from '../seeded';
import { csv, fresh } from '../support';
import { real } from './answers';

const SEEDS = process.env.CAUSE_SEEDS?.split(',').map(Number) ?? [1];
const ACCENTED = { a: 'á', e: 'é', o: 'ö', u: 'ü', A: 'Á', E: 'É', O: 'Ö', U: 'Ü' };
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

const at = (text, pattern, pick) => pick([...text.matchAll(pattern)])?.index;
const splice = (text, place, gone, put) =>
  place === undefined ? text : text.slice(0, place) + put + text.slice(place + gone);

/** Each returns the key unchanged where its fault cannot happen to it. */
const FAULTS = {
  spaces: (key, pick) =>
    pick([`${key} `, ` ${key}`, `${key}\u00a0`, key.replace(' ', '  '), splice(key, 1, 0, '\u200b')]),
  case: (key, pick) => pick([key.toLowerCase(), key.toUpperCase()]),
  'leading-zeros': (key) => (/^0\w/.test(key) ? key.replace(/^0+(?=\w)/, '') : /^\d+$/.test(key) ? `00${key}` : key),
  accents(key, pick) {
    const place = at(key, /[aeouAEOU]/g, pick);
    return /\p{M}/u.test(key.normalize('NFD'))
      ? key.normalize('NFD').replace(/\p{M}/gu, '')
      : splice(key, place, 1, ACCENTED[key[place]]);
  },
  punctuation: (key, pick) =>
    /^[\d.: -]+$/.test(key)
      ? key
      : pick([key.replace(/(?<=\S) (?=\S)/, '-'), key.replace(/['./()-]/g, ''), key.replace(/^[A-Z](?=\d)/, '$&-')]),
  format(key, pick) {
    const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d) 00:00:00.000$/.exec(key) ?? [];
    if (year) return pick([`${day}.${month}.${year}`, `${day} ${MONTHS[month - 1]} ${year}`]);
    return /^[1-9]\d*$/.test(key) ? `${key}.00` : key;
  },
  'excel-damage'(key) {
    if (/^[1-9]\d{15,}$/.test(key)) return key.slice(0, 15).padEnd(key.length, '0');
    return /^[1-9]\d{11,}$/.test(key) ? Number(key).toExponential(5).toUpperCase() : key;
  },
  encoding: (key) => new TextDecoder('windows-1252').decode(Buffer.from(key), { stream: true }),
  several: (key) => (key === key.toLowerCase() ? key : `${key.toLowerCase()} `),
  /** A letter dropped, doubled, replaced or swapped, anywhere in a name of five letters or more. */
  typo(key, pick) {
    if (!/[a-z]/.test(key) || /\d/.test(key) || key.replace(/\P{L}/gu, '').length < 5) return key;
    const place = at(key, /[a-z]/g, pick);
    const swapped = /[a-z]/.test(key[place + 1] ?? '') ? splice(key, place, 2, key[place + 1] + key[place]) : key;
    return pick([
      splice(key, place, 1, ''),
      splice(key, place, 0, key[place]),
      splice(key, place, 1, pick([...'abcdefghijklmnopqrstuvwxyz'])),
      swapped,
    ]);
  },
};

/** Neither database has ids that are long enough for Excel to damage, so two are made of real numbers and dates. */
const KEYS = {
  'nycflights13/planes.csv.gz': { tailnum: String },
  'nycflights13/airports.csv.gz': { faa: String, name: String },
  'northwind/customers.csv': {
    customerID: String,
    companyName: String,
    contactName: String,
    city: String,
    postalCode: String,
  },
  'northwind/products.csv': { productName: String },
  'northwind/orders.csv': { orderID: String, orderDate: String, shipName: String },
  'northwind/order_details.csv': {
    orderID: (id) => `4${id}38133393`,
    productID: (id) => `8${id.padStart(3, '0')}4000123456789012`,
  },
};

test('planted faults get their cause, and absent keys no near match', async () => {
  const { read, missing, page } = fresh();
  const tally = Object.fromEntries(
    [...Object.keys(FAULTS), 'absent'].map((cause) => [cause, { planted: 0, right: 0, wrong: [] }]),
  );
  for (const [path, fields] of Object.entries(KEYS)) {
    const table = await read({ name: path, content: readFileSync(real(path)) });
    for (const [field, make] of Object.entries(fields)) {
      const all = [...new Set(table.rows.map((row) => row[table.fields.indexOf(field)]))]
        .filter((key) => key && key !== 'NULL')
        .map(make);
      for (const seed of SEEDS) {
        const random = seeded(seed * 7919 + all.length);
        const pick = (items) => items[Math.floor(random() * items.length)];
        // A fifth of the keys are held back from the source: they are truly absent, and as like it as keys can be.
        const source = all.filter(() => random() > 0.2);
        const planted = new Map(all.filter((key) => !source.includes(key)).map((key) => [key, { cause: 'absent' }]));
        for (const [cause, fault] of Object.entries(FAULTS)) {
          for (let n = 0; n < 60; n++) {
            const key = pick(source);
            const damaged = fault(key, pick);
            if (!all.includes(damaged) && !planted.has(damaged)) planted.set(damaged, { cause, key });
          }
        }
        const file = (keys) => csv([['key', 'n'], ...keys.map((key, n) => [key, String(n)])]);
        const { audit } = await missing(file([...planted.keys()]), file(source), [
          { target: 'key', source: 'key', compare: 'text' },
        ]);
        const { about, rows } = await page({
          findings: { audit: audit.run, operation: 0, set: 0 },
          show: 'rows',
          explained: true,
        });
        expect(rows.length).toBe(planted.size);
        for (const row of rows) {
          const [named, nearest, damaged] = [
            row[about.indexOf('Cause')],
            row[about.indexOf('Nearest key')],
            row[about.length],
          ];
          const { cause, key } = planted.get(damaged);
          tally[cause].planted++;
          if (named === cause && (nearest ?? undefined) === key) tally[cause].right++;
          else tally[cause].wrong.push(`${damaged} / ${key} / ${named} ${nearest}`);
        }
      }
    }
  }
  const shares = Object.fromEntries(
    Object.entries(tally).map(([cause, { planted, right }]) => [cause, right / planted]),
  );
  if (process.env.CAUSE_SEEDS) {
    for (const [cause, { planted, right, wrong }] of Object.entries(tally))
      console.log(
        `| \`${cause}\` | ${planted} | ${right} | ${(shares[cause] * 100).toFixed(1)}% |`,
        wrong.slice(0, 25).join('; '),
      );
  }
  const { typo, ...others } = shares;
  expect(typo).toBeGreaterThanOrEqual(0.9);
  expect(Object.entries(others).filter(([, share]) => !(share > 0.99))).toEqual([]);
});

const RELATIONS = [
  ['nycflights13', 'flights', 'airlines', ['carrier=carrier']],
  ['nycflights13', 'flights', 'airports', ['dest=faa', 'origin=faa']],
  ['nycflights13', 'flights', 'planes', ['tailnum=tailnum']],
  ['nycflights13', 'flights', 'weather', ['origin=origin time_hour=time_hour']],
  ['nycflights13', 'weather', 'airports', ['origin=faa']],
  ['nycflights13', 'weather', 'planes', []],
  ['nycflights13', 'planes', 'airports', []],
  ['nycflights13', 'airports', 'airlines', []],
  ['nycflights13', 'planes', 'airlines', []],
  ['northwind', 'orders', 'customers', ['customerID=customerID']],
  ['northwind', 'order_details', 'orders', ['orderID=orderID']],
  ['northwind', 'order_details', 'products', ['productID=productID']],
  ['northwind', 'orders', 'products', []],
  ['northwind', 'order_details', 'customers', []],
  ['northwind', 'customers', 'products', []],
];

test.each(RELATIONS)(
  'the first suggestion for %s %s and %s is a true relation, if they have one',
  async (folder, target, source, truths) => {
    const { call, uploads } = fresh();
    for (const name of [source, target]) {
      const path = `${folder}/${name}.csv${folder === 'northwind' ? '' : '.gz'}`;
      await call('addDataset', { name, uploads: await uploads({ name: path, content: readFileSync(real(path)) }) });
    }
    for (const datasets of [
      [source, target],
      [target, source],
    ]) {
      const found = (await call('suggestChecks', { datasets })).map(
        (suggestion) =>
          `${suggestion.target}: ${suggestion.match.map((pair) => `${pair.target}=${pair.source}`).join(' ')}`,
      );
      expect(found.slice(0, truths.length || 9).sort()).toEqual(truths.map((truth) => `${target}: ${truth}`));
    }
  },
);
