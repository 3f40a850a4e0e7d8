import { expect, test } from 'vitest';
import { fresh } from '../../../test/support';

const lines = (header, count, row) => `${header}\n${Array.from({ length: count }, (_, n) => `${row(n)}\n`).join('')}`;

async function loaded(files) {
  const { call, uploads } = fresh();
  for (const [name, content] of Object.entries(files))
    await call('addDataset', { name, uploads: await uploads(content) });
  const checks = async (target = undefined) =>
    (await call('suggestChecks', { datasets: Object.keys(files), target })).map(
      ({ target, source, match }) =>
        `${target}>${source}: ${match.map((pair) => `${pair.target}=${pair.source}`).join(' ')}`,
    );
  return { call, checks };
}

test('values link fields of other names, whichever file came first', async () => {
  const { checks } = await loaded({
    Sites: lines('code,height', 30, (n) => `S-${n}x,${n}`),
    Trips: lines('trip,from,to', 200, (n) => `${n},S-${n % 3}x,S-${n % 33}x`),
  });
  expect((await checks()).sort()).toEqual(['Trips>Sites: from=code', 'Trips>Sites: to=code']);
});

test('a source too large to sample is still found by its values', async () => {
  const { checks } = await loaded({
    Sales: lines('n,Buyer', 60_000, (n) => `${n},K${100_000 + ((n * 7919) % 200_000)}`),
    Master: lines('Nummer,Ort', 200_000, (n) => `K${100_000 + n},x`),
  });
  expect(await checks()).toEqual(['Sales>Master: Buyer=Nummer']);
});

test('two small ranges of integers, or each table’s own id, are never sure', async () => {
  const { call } = await loaded({
    Staff: lines('id,age,desk', 50, (n) => `${n + 1},${20 + n},${n % 9}`),
    Parts: lines('id,stock,shelf', 80, (n) => `${n + 1},${n},${n % 7}`),
  });
  const suggested = await call('suggestChecks', { datasets: ['Staff', 'Parts'] });
  expect(suggested.filter(({ sure, match }) => sure || match[0].target === 'id')).toEqual([]);
});

test('a field named after the source refers to its id', async () => {
  const { checks } = await loaded({
    orders: lines('id,customer_id,total', 40, (n) => `${n + 1},${(n % 12) + 1},${n}.50`),
    customers: lines('id,name', 50, (n) => `${n + 1},Name ${n}`),
  });
  expect((await checks())[0]).toBe('orders>customers: customer_id=id');
  expect((await checks('customers'))[0]).toBe('customers>orders: id=customer_id');
});

test('a composite key is found, with lost zeros, and a price is passed over', async () => {
  const { checks } = await loaded({
    Ledger: lines('Company,Account,Price', 300, (n) => `C${n % 3},${n % 20},${n % 60}.25`),
    Chart: lines('Company,Account,Price', 60, (n) => `C${n % 3},00${n % 20},${n}.25`),
  });
  expect((await checks())[0]).toBe('Ledger>Chart: Company=Company Account=Account');
});

test.each([
  ['Company', 'Company'],
  ['Company Code', 'Entity'],
  ['Book', 'Book'],
])('a key that is listed for another %s is asked about', async (own, listed) => {
  const company = (n) => (n % 20 < 10 ? 'UK01' : 'DE01');
  const suggested = async (strays) => {
    const { call } = await loaded({
      payments: lines(
        `Payment,${own},Vendor,Amount`,
        100,
        (n) => `P${n},${company(n < strays ? 10 : n)},V${100 + (n % 20)},${n}.50`,
      ),
      vendors: lines(`${listed},Vendor,Name`, 20, (n) => `${company(n)},V${100 + n},Vendor ${n}`),
    });
    return (await call('suggestChecks', { datasets: ['payments', 'vendors'] })).map(({ sure, match }) => [
      sure,
      match.length,
    ]);
  };
  expect((await suggested(0))[0]).toEqual([true, 1]);
  expect((await suggested(4)).slice(0, 2)).toEqual([
    [false, 1],
    [false, 2],
  ]);
});

test('a field that happens to have no repeat in a short list is not sure to be its key', async () => {
  const { call } = await loaded({
    payments: lines('Payment,Vendor,Cost Center,Amount', 50, (n) => `P${n},V${n % 17},CC${n % 6},${n}.50`),
    employees: lines('Employee,Name,Cost Center', 6, (n) => `E${n},Employee ${n},CC${n}`),
  });
  expect((await call('suggestChecks', { datasets: ['payments', 'employees'] })).map(({ sure }) => sure)).toEqual([
    false,
  ]);
});

test('Key Fields are those that are unique or nearly so in all rows, not in a sample', async () => {
  const { call } = await loaded({
    T: lines(
      'Order,Line,Customer,Document No,Amount',
      60_000,
      (n) => `${n >> 1},${n % 2},C${(n * 7919) % 30_011},D${n % 59_990},${n}.50`,
    ),
  });
  const keys = await call('suggestKeys', { dataset: 'T' });
  expect(keys[0]).toEqual({ fields: ['Document No'], repeats: 10 });
  expect(keys).toContainEqual({ fields: ['Order', 'Line'], repeats: 0 });
  expect(keys.map(({ fields }) => fields.join())).not.toContain('Customer');
});
