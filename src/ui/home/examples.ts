import type { Operation } from '../../core/operations/registry';
import { upload } from '../backend/client';
import { startDtp } from './starting';

interface Example {
  title: string;
  text: string;
  /** CSV lines by dataset name. */
  datasets: Record<string, string[]>;
  /** Given the names that the datasets got in this workspace. */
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
    text: 'A “contains” test shows a missing and a changed row side by side.',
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
];

export const openExample = ({ title, datasets, operations, sequel }: Example) =>
  startDtp('Opening the example', async (job) => {
    const names: string[] = [];
    for (const [name, lines] of Object.entries(datasets)) {
      names.push(
        await job.call('addDataset', { uploads: [await upload(new File([`${lines.join('\n')}\n`], `${name}.csv`))] }),
      );
    }
    if (sequel) await job.call('addDtp', { dtp: { name: sequel.name, operations: sequel.operations(...names) } });
    return { name: title, operations: operations(...names) };
  });
