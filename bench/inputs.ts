import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import * as XLSX from '@e965/xlsx';
import { seeded } from '../test/seeded';

const FOLDER = resolve('bench/data');
const WORDS = ['Rent', 'Freight', 'Payroll', 'Licence', 'Repairs', 'Travel', 'Energy', 'Advice'];

/** A key's fields, and its cells given its number. */
export const KEYS = {
  composite: { fields: ['Company', 'Account'], cells: (n) => [`CO${n % 40}`, `A${1_000_000 + Math.floor(n / 40)}`] },
  integer: { fields: ['Account'], cells: (n) => [String(1_000_000 + n)] },
  long: {
    fields: ['Account'],
    cells: (n) => [
      [7919, 104_729, 31, 15_485_863].map((factor) => (n * factor + 36 ** 8).toString(36).toUpperCase()).join('-'),
    ],
  },
};

/** Writes a seeded file once, and returns its path. */
export function generated(name, header, count, row, encoding = 'utf8') {
  const path = resolve(FOLDER, name);
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.part`, `${header}\n`, encoding);
  for (let at = 0; at < count; at += 50_000) {
    appendFileSync(
      `${path}.part`,
      Array.from({ length: Math.min(50_000, count - at) }, (_, n) => `${row(at + n)}\n`).join(''),
      encoding,
    );
  }
  renameSync(`${path}.part`, path);
  return path;
}

const fieldsOf = (key, wide) => [
  ...KEYS[key].fields,
  'Document',
  'Posted',
  'Text',
  'Currency',
  'Quantity',
  ...Array.from({ length: wide ? 52 : 0 }, (_, n) => `Extra${n}`),
  'Amount',
];

function ledgerRow(random, key, wide, keyNumber, row) {
  const pick = (count) => Math.floor(random() * count);
  const posted = `2026-${String(1 + pick(12)).padStart(2, '0')}-${String(1 + pick(28)).padStart(2, '0')}`;
  const extras = Array.from({ length: wide ? 52 : 0 }, (_, n) => (n % 2 ? WORDS[pick(8)] : pick(10_000)));
  return [
    ...KEYS[key].cells(keyNumber),
    `D${10_000_000 + row}`,
    posted,
    WORDS[pick(8)],
    'EUR',
    pick(500),
    ...extras,
    (pick(10_000_000) / 100).toFixed(2),
  ];
}

/** A ledger, and a chart with a tenth as many rows that lacks the `missing` share of the ledger's keys. */
export function missingInputs({ rows, key = 'composite', wide = false, crlf = false, missing = 0.01 }) {
  const keys = Math.min(1e6, rows / 10);
  const [random, end] = [seeded(rows), crlf ? '\r' : ''];
  const ledger = (n) => ledgerRow(random, key, wide, Math.floor((random() * keys) / (1 - missing)), n).join() + end;
  const name = ['ledger', rows, key, wide && 'wide', crlf && 'crlf', missing].filter(Boolean).join('-');
  return [
    generated(`${name}.csv`, fieldsOf(key, wide).join() + end, rows, ledger),
    generated(`chart-${keys}-${key}.csv`, [...KEYS[key].fields, 'Name'].join(), keys, (n) =>
      [...KEYS[key].cells(n), WORDS[n % 8]].join(),
    ),
  ];
}

const quoted = (text) => `"${text}"`;
const withThousands = (amount) => amount.replace(/\B(?=(?:\d{3})+\.)/g, ',');

/** How three systems write the same posting. */
const LAYOUTS = [
  {
    head: 'Company,Account,Document,Posted,Text,Currency,Quantity,Amount',
    line: (cells) => cells.with(4, quoted(cells[4])).join(),
  },
  {
    head: 'Document;Posted;Company;Account;Amount;Currency;Quantity;Text\r',
    line: ([company, account, document, posted, text, currency, quantity, amount]) =>
      `${[document, posted.split('-').reverse().join('.'), company, account, amount.replace('.', ','), currency, quantity, quoted(text)].join(';')}\r`,
  },
  {
    head: 'General ledger\n\nAccount,Company,Posted,Document,Text,Quantity,Currency,Amount',
    line: ([company, account, document, posted, text, currency, quantity, amount]) =>
      [
        quoted(account),
        quoted(company),
        posted.replace(/(\d+)-(\d+)-(\d+)/, '$2/$3/$1'),
        document,
        quoted(text),
        quantity,
        currency,
        quoted(withThousands(amount)),
      ].join(),
  },
];

/** Twelve subsidiaries' ledgers in three layouts, the same rows as one file in the first layout, and their chart. */
export function monthEndInputs(rows) {
  const [, chart] = missingInputs({ rows });
  const postings = () => {
    const random = seeded(rows + 3);
    return (n) => {
      const cells = ledgerRow(random, 'composite', false, Math.floor(random() * Math.min(1e6, rows / 10) * 1.01), n);
      return cells.with(4, `${cells[4]}, lot ${n % 97}`).with(7, `${n % 3 ? '' : '-'}${cells[7]}`);
    };
  };
  const [each, next, again] = [Math.floor(rows / 12), postings(), postings()];
  const ledgers = Array.from({ length: 12 }, (_, at) => {
    const { head, line } = LAYOUTS[at % 3];
    return generated(`month-${rows}/ledger ${'ABCDEFGHIJKL'[at]}.csv`, head, each, (n) => line(next(at * each + n)));
  });
  return {
    ledgers,
    chart,
    whole: generated(`month-${rows}.csv`, LAYOUTS[0].head, each * 12, (n) => LAYOUTS[0].line(again(n))),
  };
}

/** A ledger in which the given share of rows repeats an earlier key. */
export function repeatInputs({ rows, key = 'composite', wide = false, repeats = 0.01 }) {
  const random = seeded(rows + 1);
  let made = 0;
  const row = (n) =>
    ledgerRow(random, key, wide, n > 0 && random() < repeats ? Math.floor(random() * made) : made++, n).join();
  return [
    generated(`repeats-${rows}-${key}-${repeats}${wide ? '-wide' : ''}.csv`, fieldsOf(key, wide).join(), rows, row),
  ];
}

/** The clean ledger as a German ERP system saves it, with irregular lines, as a printed report, and as a workbook of a fifth of its rows. */
export function readingInputs(rows) {
  const [clean] = missingInputs({ rows });
  const [header, ...lines] = readFileSync(clean, 'utf8').trimEnd().split('\n');
  const german = (line) => line.replaceAll(',', ';').replace('.', ',').replace('Advice', 'Gebühr');
  const workbook = resolve(FOLDER, `ledger-${rows / 5}.xlsx`);
  if (!existsSync(workbook)) {
    const cells = [header, ...lines.slice(0, rows / 5)].map((line) =>
      line.split(',').map((cell) => (/^[\d.]+$/.test(cell) ? Number(cell) : cell)),
    );
    writeFileSync(
      workbook,
      XLSX.write(XLSX.utils.book_new(XLSX.utils.aoa_to_sheet(cells, { dense: true }), 'Ledger'), {
        type: 'buffer',
        compression: true,
        bookSST: true,
      }),
    );
  }
  // Of each 20 lines, one is a heading and one a total.
  const group = (n) => {
    const postings = lines.slice(n * 20, n * 20 + 18);
    const cents = postings.reduce((sum, line) => sum + Math.round(line.slice(line.lastIndexOf(',') + 1) * 100), 0);
    return [
      `Cost centre ${n},,,,,,,`,
      ...postings,
      `Total for Cost centre ${n},,,,,EUR,,${(cents / 100).toFixed(2)}`,
    ].join('\n');
  };
  return {
    clean,
    german: generated(
      `german-${rows}.csv`,
      `Hauptbuch für März\r\n\r\n${german(header)}\r`,
      rows,
      (n) => `${german(lines[n])}\r`,
      'latin1',
    ),
    irregular: generated(`irregular-${rows}.csv`, header, rows, (n) =>
      n % 1000 ? lines[n] : `${lines[n].replace('EUR', '"E\nUR"')}\r\n`,
    ),
    report: generated(`report-${rows}.csv`, `General ledger\n\n${header}`, rows / 20, group),
    workbook,
  };
}

/** Facts, and the products and customers that they refer to, each lacking 1% of its keys. */
export function referenceInputs(rows) {
  const random = seeded(rows + 2);
  const sizes = { Product: rows / 100, Customer: rows / 20 };
  const key = (field) => `${field[0]}${100_000 + Math.floor(random() * sizes[field] * 1.01)}`;
  const fact = (n) => [key('Product'), key('Customer'), ...ledgerRow(random, 'integer', false, n, n).slice(1)].join();
  return [
    generated(`facts-${rows}.csv`, ['Product', 'Customer', ...fieldsOf('integer').slice(1)].join(), rows, fact),
    ...Object.entries(sizes).map(([field, count]) =>
      generated(`${field}s-${count}.csv`, `${field},Name`, count, (n) => `${field[0]}${100_000 + n},${WORDS[n % 8]}`),
    ),
  ];
}

/** A list of suppliers' names, and a ledger in which 1% of the rows damage theirs or have one of their own. */
export function faultyInputs(rows) {
  const nameOf = (n) => {
    const random = seeded(n + 1);
    const syllable = () => 'bcdfghklmnprstvz'[Math.floor(random() * 16)] + 'aeiou'[Math.floor(random() * 5)];
    const word = () => (syllable() + syllable() + syllable()).replace(/./, (first) => first.toUpperCase());
    return `${word()} ${word()} ${['Ltd', 'GmbH', 'S.A.'][n % 3]}`;
  };
  const faults = [
    (name) => `${name} `,
    (name) => name.toUpperCase(),
    (name) => name.slice(0, 3) + name.slice(4),
    (_, n) => nameOf(rows + n),
  ];
  return [
    generated(
      `ledger-names-${rows}.csv`,
      'Supplier,Amount',
      rows,
      (n) => `${n % 100 ? nameOf(n >> 1) : faults[(n / 100) % 4](nameOf(n), n)},${n % 997}.50`,
    ),
    generated(`chart-names-${rows}.csv`, 'Supplier,Town', rows, (n) => `${nameOf(n)},${WORDS[n % 8]}`),
  ];
}
