import { seeded } from './seeded';

/** What a source lists: names for its file, for the target's field that refers to it, and for its own key. */
const THINGS = [
  {
    files: ['customers', 'clients', 'Customer master', 'debtors', 'Kunden', 'crm_export'],
    refs: ['customer_id', 'Cust No', 'Client', 'Debtor', 'CustomerID', 'Kundennummer', 'Bill to', 'client_id'],
    keys: ['Customer Code', 'CustomerID', 'Account', 'Kundennr', 'Customer No'],
    label: 'Customer Name',
    events: ['invoices', 'AR open items', 'sales_2026-12', 'Rechnungen', 'orders'],
  },
  {
    files: ['vendors', 'suppliers', 'Lieferanten', 'creditor list'],
    refs: ['Vendor', 'supplier_id', 'Creditor No', 'Payee', 'LIFNR'],
    keys: ['Vendor No', 'Supplier Code', 'Account', 'LIFNR'],
    label: 'Vendor Name',
    events: ['purchases', 'AP ledger', 'payments', 'bills Dec'],
  },
  {
    files: ['products', 'catalogue', 'items', 'Artikel', 'price list'],
    refs: ['SKU', 'product_id', 'Item No', 'Material', 'Article'],
    keys: ['SKU', 'Product Code', 'Item', 'Part No'],
    label: 'Description',
    events: ['order_lines', 'sales', 'stock movements', 'shipments'],
  },
  {
    files: ['chart of accounts', 'accounts', 'coa', 'mapping'],
    refs: ['Account', 'GL Account', 'Konto', 'acct', 'Nominal'],
    keys: ['Account', 'Account No', 'Local account', 'GL'],
    label: 'Account Name',
    events: ['journal', 'ledger', 'trial balance', 'postings_12'],
  },
  {
    files: ['vehicles', 'fleet', 'depots'],
    refs: ['vehicle_id', 'Truck', 'Asset', 'Van'],
    keys: ['Vehicle', 'Registration', 'Tag'],
    label: 'Model',
    events: ['fuel', 'trips', 'repairs'],
  },
];
const NAMELESS_FILES = [
  ['export', 'export (1)'],
  ['Book2', 'Book1'],
  ['a', 'b'],
];
const WORDS = 'Alder Birch Cedar Dune Elm Fjord Grove Heath Isle Juniper Knoll Larch Moor Nook Oak Pine'.split(' ');
const CURRENCIES = 'EUR USD GBP CHF JPY SEK NOK DKK PLN CZK'.split(' ');

/** Two files of which the target refers to the source by one field, with much else that matches by chance or by copy. */
export function relatedFiles(seed) {
  const random = seeded(seed);
  for (let warm = 0; warm < 4; warm++) random();
  const below = (n) => Math.floor(random() * n);
  const pick = (items) => items[below(items.length)];
  const chance = (share) => random() < share;
  const shuffled = (items) =>
    items
      .map((item) => [random(), item])
      .sort((a, b) => a[0] - b[0])
      .map(([, item]) => item);
  const size = (least, most) => Math.round(least * (most / least) ** random());

  const thing = pick(THINGS);
  const [listed, rows] = [size(3, chance(0.06) ? 9000 : 400), size(5, chance(0.06) ? 9000 : 600)];
  const [prefix, start] = [pick(['C', 'K-', 'AB']), pick([1001, 10_000, 400_000])];
  const keyOf = pick([
    (n) => String(n + 1),
    (n) => String(start + n),
    (n) => String(start + n * 10),
    (n) => String(n + 1).padStart(6, '0'),
    (n) => `${prefix}${String(n + 1).padStart(4, '0')}`,
    (n) => ((n + 7) * 2_654_435_761).toString(36).slice(-6).toUpperCase(),
  ]);
  const nameOf = (n) => `${WORDS[n % 16]} ${WORDS[(n >> 4) % 16]} ${n >> 8 ? `${n >> 8} ` : ''}Ltd`;
  const currencyOf = (n) => CURRENCIES[n % CURRENCIES.length];
  const day = () => `2026-${String(1 + below(12)).padStart(2, '0')}-${String(1 + below(28)).padStart(2, '0')}`;
  const money = () => (below(500_000) / 100).toFixed(2);

  const records = Array.from({ length: listed }, (_, n) => n);
  if (chance(0.3)) for (let more = Math.ceil(listed * random() * 0.1); more > 0; more--) records.push(below(listed));
  const sourceRows = chance(0.6) ? records.sort((a, b) => a - b) : shuffled(records);
  const missing = Math.floor(rows * (chance(0.25) ? 0 : random() * 0.3));
  const onceEach = chance(0.25) && rows - missing <= listed && shuffled([...Array(listed).keys()]);
  const referred = Array.from({ length: rows }, (_, at) =>
    at < missing ? listed + (onceEach ? at : below(missing + 2)) : onceEach ? onceEach[at - missing] : below(listed),
  );
  const targetRows = chance(0.25) ? referred.sort((a, b) => a - b) : shuffled(referred);

  const [ref, key] = [pick(thing.refs), chance(0.4) ? pick(['id', 'Code', 'No', 'Key']) : pick(thing.keys)];
  const [sharesName, sharesCurrency, firstInvoice] = [chance(0.35), chance(0.35), pick([1, 1001, 90_001])];
  const maybe = (share, name, cell) => (chance(share) ? [[name, cell]] : []);
  const counter = (names) => maybe(0.4, pick(names), (_, at) => String(at + 1));
  const targetFields = [
    ...counter(['id', 'Row', '#', 'Line', 'No']),
    ...maybe(0.6, pick(['Invoice No', 'Document', 'Ref']), (_, at) => `${seed % 2 ? 'D-' : ''}${firstInvoice + at}`),
    ...shuffled([
      [ref, keyOf],
      ...maybe(Number(sharesName), thing.label, nameOf),
      ...maybe(sharesCurrency ? 1 : 0.2, 'Currency', currencyOf),
      ...maybe(0.7, pick(['Date', 'Posted']), day),
      ...maybe(0.3, pick(['Qty', 'Days']), () => String(1 + below(20))),
      ...maybe(0.9, pick(['Amount', 'Total', 'Betrag', 'EUR']), money),
    ]),
  ];
  const sourceFields = [
    ...(key === 'id' || key === 'No' ? [] : counter(['id', 'Row', '#'])),
    ...(chance(0.85) ? (all) => all : shuffled)([
      [key, keyOf],
      [sharesName ? thing.label : 'Name', nameOf],
      ...maybe(Number(sharesCurrency), 'Currency', currencyOf),
      ...maybe(0.4, 'City', () => pick(WORDS)),
      ...maybe(0.25, pick(['Credit limit', 'Price']), money),
      ...maybe(0.25, 'Created', day),
    ]),
  ];
  const content = (fields, of) =>
    [fields.map(([name]) => name), ...of.map((n, at) => fields.map(([, cell]) => cell(n, at)))]
      .map((row) => `${row}\n`)
      .join('');
  const [target, source] = chance(0.15) ? shuffled(pick(NAMELESS_FILES)) : [pick(thing.events), pick(thing.files)];
  return {
    files: shuffled([
      [target, content(targetFields, targetRows)],
      [source, content(sourceFields, sourceRows)],
    ]),
    right: { target, source, match: [{ target: ref, source: key }] },
  };
}
