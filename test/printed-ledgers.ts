// Random ledgers, printed as reports.
import { seeded } from './seeded';
import { csv, workbook } from './support';

const LABELS = [
  { group: (name) => `Total for ${name}`, all: 'TOTAL' },
  { group: (name) => `${name} Total`, all: 'Grand Total' },
  { group: (name) => `Summe ${name}`, all: 'Gesamtsumme' },
  { group: () => 'Sous-total', all: 'Total général' },
  { group: (name) => `Итого ${name}`, all: 'Всего' },
  { group: () => '小计', all: '合计' },
  { group: () => '*', all: '**' },
  { group: () => '', all: '' },
];
const grouped = (cents, group, point) =>
  String(Math.floor(Math.abs(cents) / 100)).replace(/\B(?=(\d{3})+$)/g, group) +
  point +
  String(Math.abs(cents) % 100).padStart(2, '0');
const NUMBERS = [
  (cents) => (cents < 0 ? '-' : '') + grouped(cents, '', '.'),
  (cents) => (cents < 0 ? `(${grouped(cents, ',', '.')})` : grouped(cents, ',', '.')),
  (cents) => grouped(cents, '.', ',') + (cents < 0 ? '-' : ''),
  (cents) => `${cents < 0 ? '-' : ''}$${grouped(cents, ',', '.')}`,
];
const NAMES = ['Cash', 'Bank', 'Trade debtors', 'Stock', 'Rent', 'Wages'];
const TEXTS = ['Invoice', 'Payment, thanks', 'Credit note', 'Total SA', 'Accrual'];

function inColumns(lines, header, edges) {
  const isTable = (cells) => cells.length > 1;
  const widths = header.map((_, c) => Math.max(...lines.filter(isTable).map((cells) => cells[c].length)));
  const pad = (cells) => cells.map((cell, c) => (c > 2 ? cell.padStart(widths[c]) : cell.padEnd(widths[c])));
  const ruler = edges(widths.map((width) => '-'.repeat(width)));
  const printed = lines.flatMap((cells) =>
    cells === header ? [edges(pad(cells)), ruler] : isTable(cells) ? edges(pad(cells)) : cells,
  );
  return `${printed.map((line) => line.trimEnd()).join('\r\n')}\r\n`;
}

const SAVED = {
  commas: (lines) => csv(lines),
  semicolons: (lines) => csv(lines, ';'),
  padded: (lines, header) => csv(lines.map((cells) => header.map((_, c) => cells[c] ?? ''))),
  workbook: (lines) => workbook({ Ledger: lines.map((cells) => cells.map((cell) => cell || null)) }),
  fixed: (lines, header) => inColumns(lines, header, (cells) => cells.join(' ')),
  framed: (lines, header) => inColumns(lines, header, (cells) => `|${cells.join('|')}|`),
};

/** A report, its postings with their groups' headings, and the same report with one posting cut out. */
export function printedLedger(seed) {
  const random = seeded(seed);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  const [labels, number, saved] = [pick(LABELS), pick(NUMBERS), pick(Object.keys(SAVED))];
  const [depth, hasHeadings, hasSides, labelColumn] = [below(4), random() < 0.7, random() < 0.4, pick([0, 2])];
  const header = ['Date', 'Document', 'Text', ...(hasSides ? ['Debit', 'Credit'] : ['Amount'])];
  const line = (label, column, amounts = []) => header.map((_, c) => (c === column ? label : (amounts[c - 3] ?? '')));
  const [lines, postings] = [[], []];

  function print(level, headings) {
    const sums = [0, 0];
    // Totals with no label prove themselves on three rows, so the first group has as many.
    const count = level < depth ? 1 + below(3) : (postings.length ? 1 : 4) + below(5);
    for (let n = 0; n < count; n++) {
      if (level === depth) {
        const [cents, side] = [(1 + below(2_000_000)) * (hasSides || random() < 0.7 ? 1 : -1), hasSides ? below(2) : 0];
        const day = `2026-12-${10 + below(19)}`;
        const cells = [
          day,
          String(4700 + postings.length),
          pick(TEXTS),
          ...line('', 0, side ? ['', number(cents)] : [number(cents)]).slice(3),
        ];
        sums[side] += cents;
        lines.push(cells);
        postings.push({ cells, headings });
        continue;
      }
      const name = `${1000 + lines.length} ${pick(NAMES)}`;
      if (hasHeadings) lines.push(line(name, 0));
      const own = print(level + 1, hasHeadings ? [...headings, name] : []);
      lines.push(line(labels.group(name), labelColumn, own.map(number)));
      if (random() < 0.2) lines.push(['']);
      for (const side of [0, 1]) sums[side] += own[side];
    }
    return sums;
  }
  const total = print(0, []);
  if (depth === 0 || random() < 0.8) lines.push(line(labels.all, labelColumn, total.map(number)));

  const [pageLength, hasTitles] = [pick([7, 12, 1000]), random() < 0.7];
  const save = (body) => {
    const top = (page) => [...(hasTitles ? [['Acme Ltd'], [`General ledger, page ${page}`], ['']] : []), header];
    const pages = body.flatMap((cells, at) => (at % pageLength ? [cells] : [...top(at / pageLength + 1), cells]));
    return SAVED[saved](pages, header);
  };
  const cut = pick(postings).cells;
  return {
    about: `seed ${seed}, ${saved}, depth ${depth}, labelled “${labels.all}”`,
    hasLabels: labels.all !== '',
    rows: postings.map(({ cells, headings }) => [...headings, ...cells.map((cell) => cell || null)]),
    whole: save(lines),
    cut: save(lines.filter((cells) => cells !== cut)),
  };
}
