import type { Operation } from '../../core/operations/registry';
import type { Dtp } from '../../core/runs/dtp';
import { upload } from '../backend/client';
import { CHART, ledgers } from './group-ledgers';
import { openNewDtp } from './starting';

interface Example {
  title: string;
  text: string;
  /** CSV lines, or files, by dataset name. */
  datasets: Record<string, string[] | (() => File[])>;
  parameters?: Dtp['parameters'];
  /** Given the names of the datasets. */
  operations(...names: string[]): Operation[];
  /** A second DTP, to be run after the first. */
  sequel?: { name: string; operations(...names: string[]): Operation[] };
}

const PRODUCTS = 'Category,Product,Price';
const PRICES = 'PRODUCT,PRICE,VALUE';

const checkProducts = (target = '', source = ''): Operation[] => [
  {
    operation: 'check-missing-keys',
    target,
    source,
    match: ['Category', 'Product'].map((field) => ({ target: field, source: field })),
  },
];

/** The second month of the example of this title. */
export const SECOND_MONTH = { of: 'A group’s month end', files: () => ledgers(2), parameters: { AS_OF: '2026-02-28' } };

export const EXAMPLES: Example[] = [
  {
    title: 'Products missing from a catalogue',
    text: 'Check Missing Keys finds three sales with no catalogue entry.',
    datasets: {
      Sales: [
        PRODUCTS,
        'Electronics,Laptop,1329',
        'Electronics,Smartphone,800',
        'Toys,Puzzle Game,15',
        'Home,Air Purifier,199',
        'Books,Fantasy,20',
      ],
      Catalogue: [
        PRODUCTS,
        'Electronics,Laptop,1129',
        'Electronics,Bluetooth Speaker,120',
        'Toys,Puzzle Game,20',
        'Toys,Remote Control Car,50',
        'Books,Novel,18',
      ],
    },
    operations: checkProducts,
  },
  {
    title: 'A clean check',
    text: 'Every product is there. Prices differ, but they are not part of the key.',
    datasets: {
      Stock: [PRODUCTS, 'Electronics,Laptop,1329', 'Home,Air Purifier,199', 'Books,Novel,25'],
      Range: [
        PRODUCTS,
        'Electronics,Laptop,1129',
        'Electronics,Bluetooth Speaker,120',
        'Home,Air Purifier,189',
        'Toys,Remote Control Car,50',
        'Books,Novel,18',
      ],
    },
    operations: checkProducts,
  },
  {
    title: 'Rows entered twice',
    text: 'Delete Multiple Keys with no Key Fields removes exact repeats.',
    datasets: { Postings: [PRICES, 'Prod 01,3,15', 'Prod 01,3,15', 'Prod 02,5,20'] },
    operations: (target = '') => [{ operation: 'delete-multiple-keys', target }],
  },
  {
    title: 'Keep the highest price',
    text: 'One row stays for each product, chosen by a sort criterion.',
    datasets: { Prices: [PRICES, 'Prod 01,3,15', 'Prod 01,4,21', 'Prod 02,5,20'] },
    operations: (target = '') => [{ operation: 'delete-multiple-keys', target, keys: ['PRODUCT'], sort: 'PRICE desc' }],
  },
  {
    title: 'An order before its product',
    text: 'SuperGlue gets a placeholder, which the late product then fills.',
    datasets: {
      Orders: [
        'Order,Product,Quantity',
        '1001,Hammer,1',
        '1002,SuperGlue,4',
        '1003,Wood screws,200',
        '1004,SuperGlue,1',
        '1005,SuperGlue,12',
      ],
      Products: ['Name,Category,Price', 'Hammer,Tools,14.90', 'Wood screws,Fixings,0.05'],
      'Late products': ['Name,Category,Price', 'SuperGlue,Adhesives,3.50'],
    },
    operations: (orders = '', products = '') => [
      {
        operation: 'resolve-missing-references',
        target: orders,
        references: [{ source: products, match: [{ target: 'Product', source: 'Name' }] }],
      },
    ],
    sequel: {
      name: 'The late product arrives',
      operations: (_, products = '', late = '') => [
        { operation: 'load-records', target: products, source: late, match: [{ target: 'Name', source: 'Name' }] },
      ],
    },
  },
  {
    title: 'Is every customer in the warehouse?',
    text: 'A “contains” test shows a missing row, and both sides of a changed one.',
    datasets: {
      Warehouse: ['id,name', '1,Atelier Morel', '2,Brightside Ltd', '3,Casa Verde', '5,Eastgate Retail'],
      CRM: ['id,name', '1,Atelier Morel', '2,Brightside plc', '3,Casa Verde', '4,Dunmore & Co'],
    },
    operations: (first = '', second = '') => [
      {
        operation: 'expectation',
        expect: 'contains',
        first: { dataset: first },
        second: { dataset: second },
        key: ['id'],
        maximumErrorsLogged: 20,
      },
    ],
  },
  {
    title: 'Why is it missing?',
    text: 'Lost zeros, stray spaces, a typo: each missing key gets its cause and its nearest match.',
    datasets: {
      Invoices: [
        'Invoice,Supplier,Amount',
        '501,71,120.00',
        '502,71,80.50',
        '503,815,64.00',
        '504,0042,19.99',
        '505,Atelier Morel ,310.00',
        '506,Brigthside Ltd,75.25',
        '507,MÃ¼ller AG,990.00',
        '508,Zephyr Freight,42.00',
        '509,Casa Verde,15.00',
      ],
      Suppliers: [
        'Supplier,Country',
        '0071,DE',
        '0815,DE',
        '0042,AT',
        'Atelier Morel,FR',
        'Brightside Ltd,GB',
        'Müller AG,CH',
        'Casa Verde,ES',
      ],
    },
    operations: (target = '', source = '') => [
      { operation: 'check-missing-keys', target, source, match: [{ target: 'Supplier', source: 'Supplier' }] },
    ],
  },
  {
    title: SECOND_MONTH.of,
    text: 'Twelve ledgers in three layouts against one chart: accept exceptions, split the report and sign off.',
    datasets: { Ledgers: () => ledgers(1), 'Chart of accounts': CHART },
    parameters: { AS_OF: { type: 'date', default: '2026-01-31' } },
    operations: (target = '', source = '') => [
      {
        operation: 'check-missing-keys',
        target,
        source,
        match: [{ target: 'Account', source: 'Account' }],
        amount: 'Amount',
      },
      { operation: 'check-multiple-keys', target },
    ],
  },
];

export const openExample = ({ title, datasets, parameters, operations, sequel }: Example) =>
  openNewDtp('Opening the example', async (job) => {
    const added = [];
    for (const [name, content] of Object.entries(datasets)) {
      const files = Array.isArray(content) ? [new File([`${content.join('\n')}\n`], `${name}.csv`)] : content();
      added.push({ name, uploads: await Promise.all(files.map(upload)) });
    }
    const names = Object.keys(datasets);
    const first = { name: title, parameters, operations: operations(...names) };
    const dtps = sequel ? [first, { name: sequel.name, operations: sequel.operations(...names) }] : [first];
    return job.call('addExample', { datasets: added, dtps });
  });
