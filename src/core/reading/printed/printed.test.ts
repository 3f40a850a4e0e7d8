import { describe, expect, test } from 'vitest';
import { fixture, tieout, workbook } from '../../../../test/support';
import { howRead, linesEquation } from '../file-info';

const { read, missing, call, uploads, page, download } = tieout();
const table = async (content, reading) => {
  const { fields, rows } = await read(content, reading);
  return [fields, ...rows].map((row) => row.join('|'));
};
const INVOICES = 'Invoice,Customer,Amount\nI-1,Acme,5.00\nI-2,Bolt,6.00\nI-3,Cog,7.00\n';
const CUSTOMERS = 'Customer\nAcme\nBolt\nCog\n';
const AGREES = { differences: [], doubts: undefined };

describe('a total', () => {
  test('is not in the amount, and the verdict’s inputs and the report say that the file agrees with it', async () => {
    const found = await missing(`${INVOICES}Total,,18.00\n`, 'Customer\nAcme\n', ['Customer'], { amount: 'Amount' });
    expect(found.text).toContain('worth 13.00 of 18.00');
    expect(howRead(found.audit.inputs[0].files[0])).toContain('1 total. Agrees with the file’s own total');
    const report = await download('report', { audit: found.audit.run, format: 'html' });
    expect(String(report)).toContain('Agrees with the file’s own total');
  });

  test.each([
    'Total,,18.00',
    'Total EUR,,18.00',
    'Total März,,18.00',
    'Report Total,,18.00',
    ',Summe gesamt,18.00',
    'Gesamtbetrag,,18.00',
    'Samtals,,18.00',
    ',,18.00',
    'Total,3,18.00',
    'Total,18.00',
    'Summe,,18.00\nEnde der Liste',
    'Summe,,18.00\n\nPrinted by,JM,\n',
    'TRL,3,18.00',
    '\n(3 rows affected)',
  ])('%j is left out', async (end) => {
    const { rows, account } = await read(`${INVOICES}${end}\n`);
    expect([rows.length, { doubts: undefined, ...account }]).toMatchObject([3, AGREES]);
  });

  test.each([
    `${INVOICES}I-4,Total SA,18.00`,
    `${INVOICES}I-4,Total,18.00`,
    `${INVOICES}I-4,,9.00`,
    'Customer,Amount\nAcme,5.00\nBolt,6.00\nCog,7.00\nTotal SA,18.00',
    'Customer,Amount\nAcme,5.00\nBolt,6.00\nCog,7.00\nTotal Energies,20.00',
    'Customer,Amount\nAcme,5.00\nBolt,6.00\nCog,7.00\nDyn,18.00',
    'Account,Rate\n1000,5\n2000,6\n3000,7\n*,9',
  ])('%j has none', async (content) => {
    const { rows, account } = await read(content);
    expect([rows.length, account.differences, account.doubts]).toEqual([4, undefined, undefined]);
  });

  test('that does not agree is left out, and no run on its file is a success', async () => {
    const { audit } = await missing(`${INVOICES}Total,,1218.50\n`, CUSTOMERS, ['Customer']);
    expect(audit).toMatchObject({ status: 'warning', verdict: expect.stringContaining('But T.csv does not agree') });
    expect(audit.inputs[0].warnings).toEqual([
      'T.csv does not agree with its own total, so rows may have been cut from the export. Line 5 gives a total of 1,218.50 for “Amount”, but its rows add up to 18.00.',
    ]);
  });

  test.each([
    ['\n(4 rows affected)', 'a count of 4, but the file has 3 rows'],
    ['Total,,18.00\nI-4,Dyn,1.00', 'No total covers the row after line 5'],
    ['TRL,4,19.00', 'a total of 19.00'],
  ])('%j shows that rows are missing', async (end, words) => {
    expect((await read(`${INVOICES}${end}\n`)).account.differences).toEqual([expect.stringContaining(words)]);
  });

  test('is found in the middle of a long file that was cut short', async () => {
    const rows = (from) => Array.from({ length: 2000 }, (_, n) => `I-${from + n},Acme Trading,1.00\n`).join('');
    const { account } = await read(`Invoice,Customer,Amount\n${rows(1000)}Total,,2000.00\n${rows(5000)}`);
    expect([account.lines.rows, account.differences]).toEqual([4000, [expect.stringContaining('No total covers')]]);
  });

  test.each([
    ['above its rows', 'Doc;Text;Amount\nTotal;;3,00\nA1;x;1,00\nA2;y;2,00\n', 2],
    ['of thousands that could be decimals', 'Doc;Text;Amount\nA1;x;1.200\nA2;y;950\nSumme;;2.150\n', 2],
    ['of debits and credits', 'Doc,Debit,Credit\nA1,5.00,\nA2,,"1,200.00"\nTotal,5.00,"1,200.00"\n', 2],
    ['of marked amounts', 'Doc,Text,Amount\nA1,x,$5.00 Dr\nA2,y,$7.00 Cr.\nTotal,,($2.00)\n', 2],
    [
      'beside a running balance',
      'Doc,Text,Amount,Balance\nA1,x,5.00,105.00\nA2,y,7.00,112.00\nTotal,,12.00,112.00\n',
      2,
    ],
    [
      'for each currency',
      'Doc,Text,Amount,Cur\nA1,x,5.00,EUR\nA2,y,7.00,USD\nA3,y,1.00,EUR\n*,,6.00,EUR\n,,7.00,USD\n',
      3,
    ],
    [
      'carried over a page',
      'Doc,Text,Amount\nA1,x,5.00\n,Carried forward,5.00\nDoc,Text,Amount\n,Brought forward,5.00\nA2,y,7.00\nTotal,,12.00\n',
      2,
    ],
    [
      'of a spreadsheet’s subtotals',
      'Customer,Amount\nAcme,1.00\nAcme,2.00\nAcme Total,3.00\nBolt,4.00\nBolt Total,4.00\nGrand Total,7.00\n',
      3,
    ],
  ])('%s agrees', async (_, content, rows) => {
    expect({ doubts: undefined, ...(await read(content)).account }).toMatchObject({ ...AGREES, lines: { rows } });
  });

  test.each([
    [
      'Doc,Text,Amount,Balance\nCash,,,\nA1,x,5.00,5.00\nA2,y,7.00,12.00\nA3,y,2.00,14.00\nTotal Cash,,14.00,14.00\nBank,,,\nA4,x,1.00,1.00\nA5,x,3.00,4.00\nTotal Bank,,4.00,4.00\nTotal,,18.00,18.00\n',
      5,
    ],
    ['Product,Qty,Price,Amount\nA,2,10.00,20.00\nB,3,5.00,15.00\nC,5,2.00,10.00\nTotal,10,4.50,45.00\n', 3],
  ])('need not add up a running balance or a price: %#', async (content, rows) => {
    expect((await read(content)).account).toMatchObject({ differences: [], lines: { rows } });
    expect((await read(content.replace(/^(?:A2|B),.*\n/m, ''))).account.differences[0]).toContain('gives a total');
  });

  test('says what it does not prove', async () => {
    const groups = 'Doc,Text,Amount\nCash,,\nA1,x,5.00\nTotal Cash,,5.00\nBank,,\nA2,x,1.00\nTotal Bank,,1.00\n';
    expect(howRead((await read(groups)).account)).toContain('has no grand total');
    const skipping = { lines: [{ like: 'I-2|Bolt|#', as: 'skip' }] };
    expect(howRead((await read(`${INVOICES}Total,,18.00\n`, skipping)).account)).toContain(
      'also counts the lines left',
    );
    expect((await read(`${INVOICES}Total,,19.00\n`, skipping)).account.differences[0]).toContain('add up to 12.00');
  });

  test('that next month’s file lacks is a warning, once', async () => {
    const operations = [{ operation: 'check-multiple-keys', target: 'Monthly' }];
    const run = async (content) =>
      call('run', {
        dtp: { name: 'Monthly', operations },
        loads: [{ dataset: 'Monthly', uploads: await uploads(content) }],
      });
    expect((await run(`${INVOICES}Total,,18.00\n`)).status).toBe('success');
    expect(await run(INVOICES)).toMatchObject({ status: 'warning', verdict: expect.stringContaining('cut short') });
    expect((await run(`${INVOICES}I-4,Dyn,1.00\n`)).status).toBe('success');
  });

  test('can be kept as a row', async () => {
    expect((await read(`${INVOICES}Total,,18.00\n`, { total: 'keep' })).rows).toHaveLength(4);
  });
});

describe('a doubtful line', () => {
  const DOUBTFUL = 'Invoice,Customer,Amount\nI-1,Acme,5.00\nI-2,Bolt,6.00\n,,11.00\n';

  test.each([
    [DOUBTFUL, 'may be a total'],
    [`${INVOICES},,25.00\n`, 'may be a total'],
    [`${INVOICES}Accruals,,18.00\n`, 'may be a total'],
    ['Customer,Town,Tax id,Amount\nAcme,Leeds,GB1,5.00\nBolt,York,GB2,6.00\nTotal Fitness,,,75.00\n', 'may be a total'],
    [
      'Customer,Amount\nIncome,\nAcme,5.00\nBolt,6.00\nTotal Income,11.00\nGross Profit,9.00\nCosts,\nCog,1.00\nDyn,1.00\nTotal Costs,2.00\n',
      'may be a balance or a result',
    ],
    [`${INVOICES}Total,,18.00\n\nPercentage of total,1%,100%\n`, 'may be a balance or a result'],
    ['Date,Customer,Amount\n2026-12-01,Balance brought forward,9.00\n2026-12-02,Acme,5.00\n', 'may be a balance'],
    ['Invoice,Customer,Amount\nI-1,Acme,5.00\nI-2,Bolt,-6.00\nI-3,Cog,1.00\n,,0.00\n', 'may be a total'],
    ['Invoice,Customer,Amount\n,Opening balance,100.00\nI-1,Acme,5.00\n', 'may be a balance'],
    [`${INVOICES}Sent by the night shift,,\n`, 'may be a note'],
    [`${INVOICES}I-4,Acme,1,200.00\n`, 'too many cells'],
  ])('%j is asked about', async (content, words) => {
    const { status, problem } = await missing(content, CUSTOMERS, ['Customer'], { amount: 'Amount' });
    expect([status, problem.message]).toEqual(['error', expect.stringContaining(words)]);
    for (const { read: reading } of problem.readings)
      expect((await read(content, reading)).account.doubts).toBeUndefined();
  });

  test('that has a code takes no other row with it next month', async () => {
    const { account } = await read(
      'Invoice,Customer,PO,Amount\nI1,A,P1,1.00\nI2,B,P2,1.00\nI3,C,P3,1.00\nI4,,,3.00\nI5,E,P5,2.00\n',
    );
    const next = 'Invoice,Customer,PO,Amount\nI11,A,P1,10.00\nI12,,,77.00\n';
    expect((await read(next, account.doubts[0].choices.at(-1).read)).rows).toHaveLength(2);
  });

  test('is not asked about where the result is the same either way', async () => {
    expect((await missing(CUSTOMERS, DOUBTFUL, ['Customer'])).text).toContain('1 of 3 rows');
  });

  test('is asked about once: the answer holds for the loaded file and for next month’s', async () => {
    await call('addDataset', { name: 'Open', uploads: await uploads(DOUBTFUL) });
    const dtp = { name: 'Once', operations: [{ operation: 'check-multiple-keys', target: 'Open' }] };
    const id = await call('addDtp', { dtp });
    const [, total] = (await call('run', { dtp: id })).operations[0].problem.readings;
    const edited = { ...dtp, datasets: { Open: { read: total.read } } };
    expect((await call('preview', { id, dtp: edited })).audit.inputs[0].rowCount).toBe(2);
    expect((await call('run', { dtp: id, edited })).inputs[0].rowCount).toBe(2);
    const loads = [{ dataset: 'Open', uploads: await uploads('Invoice,Customer,Amount\nI-7,Dyn,9.50\n,,9.50\n') }];
    expect(await call('run', { dtp: id, loads })).toMatchObject({ status: 'success', inputs: [{ rowCount: 1 }] });
  });
});

describe('a group’s heading', () => {
  test('becomes a field of its rows', async () => {
    const { account } = await read(fixture('grouped.csv'));
    expect(await table(fixture('grouped.csv'))).toEqual([
      'Group|Date|Type|Num|Amount|Balance',
      '1000 Cash|12/01/2026|Payment|501|100.00|100.00',
      '1000 Cash|12/15/2026|Payment|502|50.00|150.00',
      '2000 Bank|12/20/2026|Deposit|503|70.00|70.00',
    ]);
    expect(linesEquation(account.lines)).toBe(
      '13 lines = 1 header + 3 rows + 3 title lines + 1 empty line + 3 totals + 2 group headings',
    );
    const { text } = await missing(fixture('grouped.csv'), 'Group\n2000 Bank\n', ['Group'], { amount: 'Amount' });
    expect(text).toContain('worth 150.00 of 220.00');
  });

  test('fills the columns that are named for it', async () => {
    expect(await table('Account,Name,Doc,Amount\n0071,Cash,,\n,,A1,1.00\n,,A2,2.00\n,Total,,3.00\n')).toEqual([
      'Account|Name|Doc|Amount',
      '0071|Cash|A1|1.00',
      '0071|Cash|A2|2.00',
    ]);
  });

  test('may stand above a header that is printed for each group', async () => {
    const group = (account, doc) => `Account ${account}\nDoc;Text;Amount\n${doc};x;1,00\nSumme;;1,00\n\n`;
    expect(await table(`Acme Ltd\n\n${group(1000, 'A1')}${group(2000, 'A2')}`)).toEqual([
      'Group|Doc|Text|Amount',
      'Account 1000|A1|x|1,00',
      'Account 2000|A2|x|1,00',
    ]);
  });

  test('may have captions', async () => {
    const group = (n) => `A/C:,C${n},Name:,Acme,\n10${n},SI,R${n},Goods,1.00\n,,,Totals:,1.00\n`;
    expect((await table(`No,Type,Ref,Text,Amount\n${group(1)}${group(2)}`))[2]).toBe(
      'A/C: C2 Name: Acme|102|SI|R2|Goods|1.00',
    );
  });

  test('is a row where no total closes its group', async () => {
    const content = 'Doc,Text,Amount\nCash,,\nA1,x,1.00\nBank,,\nA2,y,2.00\n';
    for (const end of ['', 'Total,,3.00\n'])
      expect(await table(content + end)).toEqual(['Doc|Text|Amount', 'Cash||', 'A1|x|1.00', 'Bank||', 'A2|y|2.00']);
  });
});

describe('printed columns', () => {
  test('SAP’s framed list loses its frame, its padding and its total', async () => {
    expect(await table(fixture('list.txt'))).toEqual([
      'Account|Document|Pstng Date|Amount|Curr.',
      '0071|1900000001|02.12.2026|1.200,00-|EUR',
      '0815|1900000002|03.12.2026|15,50|EUR',
    ]);
    expect((await read(fixture('list.txt'))).account.differences).toEqual([]);
  });

  const ACCOUNTS = ['Account|Name|Amount', '0071|Cash in hand|120.00', '0815|Bank, main|80.50'];
  test.each([
    ['under a ruler', fixture('fixed.txt')],
    [
      'with no ruler',
      'Trial balance\n\nAccount  Name           Amount\n0071     Cash in hand   120.00\n0815     Bank, main      80.50\n',
    ],
    [
      'from psql',
      ' Account |     Name     | Amount\n---------+--------------+--------\n 0071    | Cash in hand | 120.00\n 0815    | Bank, main   |  80.50\n(2 rows)\n',
    ],
    [
      'in Markdown',
      '```\n| Account | Name | Amount |\n|:---|---|---:|\n| 0071 | Cash in hand | 120.00 |\n| 0815 | Bank, main | 80.50 |\n```\n',
    ],
  ])('%s are read', async (_, content) => {
    expect(await table(content)).toEqual(ACCOUNTS);
  });

  test('that touch need their widths', async () => {
    expect(await table('0071Cash 120\n0815Bank  80\n', { widths: [4, 4, 4] })).toEqual([
      'Column 1|Column 2|Column 3',
      '0071|Cash|120',
      '0815|Bank|80',
    ]);
  });
});

describe('the header', () => {
  const NAMES = ['Account', 'Name', 'Opening Debit', 'Opening Credit', 'Closing Debit', 'Closing Credit'];
  const row = [1000, 'Cash', 10, 0, 20, 0];
  const merged = [
    ['Account', 'Name', 'Opening', null, 'Closing'],
    [null, null, 'Debit', 'Credit', 'Debit', 'Credit'],
    row,
    row,
  ];

  test.each([
    ['of two rows', fixture('two-row-header.csv')],
    [
      'with its groups above',
      ',,Opening,,Closing,\nAccount,Name,Debit,Credit,Debit,Credit\n1000,Cash,10,0,20,0\n2000,Bank,0,5,0,7\n',
    ],
    [
      'in merged cells',
      { name: 'b.xlsx', content: workbook({ S: merged }, { merges: ['A1:A2', 'B1:B2', 'C1:D1', 'E1:F1'] }) },
    ],
  ])('%s names each field by both', async (_, content) => {
    const { fields, rows } = await read(content);
    expect([fields, rows.length]).toEqual([NAMES, 2]);
  });

  test('is found under titles as wide as the table', async () => {
    const { fields, rows } = await read(fixture('wide-title.csv'));
    expect([fields, rows.length]).toEqual([['Beleg', 'Kunde', 'Datum', 'Betrag'], 8]);
  });

  test.each([
    ['18.09.2017;Shop;;33,87\n19.09.2017;Rent;;800,00\n20.09.2017;Fee;1,50;\n', 3],
    ['INV-1001\nINV-1002\nINV-1003', 3],
    ['0071\n0815\n', 2],
    ['INV-1001', 1],
    ['18.09.2017;Shop;33,87', 1],
    ['Invoice\nINV-1002\nINV-1003', 2],
    ['Address1,Address2\n', 0],
    ['2025,2026\n5,6\n', 1],
    ['Account,1,2,3\nRent,5,9,7\n', 1],
    ['Account,2026-01,Q1\nRent,5.00,6.00\n', 1],
  ])('%j has %i rows', async (content, rows) => {
    expect((await read(content)).account).toMatchObject({ lines: { rows }, doubts: undefined });
  });

  test('may leave columns unnamed', async () => {
    expect((await table('Account,Name,,\nA100,Cash,Asset,Open\nA200,Bank,Debt,Shut\n'))[0]).toBe(
      'Account|Name|Column 3|Column 4',
    );
    for (const content of [
      'Code,Name,,\nA,Alpha,x,y\nB,Beta,z,w\n',
      'Name,Town,,Limit\nAcme,York,new,tbc\nBolt,Hull,,200\n',
    ]) {
      const [, header] = (await read(content)).account.doubts[0].choices;
      expect((await read(content, header.read)).rows).toHaveLength(2);
    }
  });

  test('that could be a row of words is asked about', async () => {
    expect((await read('Acme,Berlin\nBolt,Berlin\n')).account.doubts).toMatchObject([
      { text: expect.stringContaining('may be a row') },
    ]);
  });
});

describe('under the table', () => {
  test('rows with half their cells empty stay', async () => {
    expect((await read(fixture('sparse-last-rows.xlsx'))).account).toMatchObject({
      lines: { rows: 8 },
      doubts: undefined,
    });
  });

  test.each([INVOICES, CUSTOMERS])('a closing Markdown fence goes', async (content) => {
    expect(await table(`\`\`\`csv\n${content}\`\`\`\n`)).toEqual(await table(content));
  });
});

describe('a user’s choice about a line', () => {
  async function chosen(content, line, as, reading = {}) {
    const lines = await call('readLines', { uploads: await uploads(content), reading, at: 0 });
    return call('chooseLine', { lines, line, as });
  }

  test('starts from every line with what it was taken for', async () => {
    const lines = await call('readLines', { uploads: await uploads(fixture('grouped.csv')), reading: {}, at: 0 });
    expect((await page({ lines })).rows.map(([line, kind]) => `${line} ${kind}`).join()).toBe(
      '1 Title,2 Title,3 Title,4 Empty,5 Header,6 Group heading,7 Row,8 Row,9 Total,10 Group heading,11 Row,12 Total,13 Total',
    );
    expect((await page({ lines, withoutRows: true })).length).toBe(9);
  });

  test('holds for next month’s line, wherever that is and whatever its month and amount', async () => {
    const reading = await chosen(
      'Date,Text,Amount\n2026-03-01,Float as of 1 March 2026,100.00\n2026-03-02,Rent,5.00\n',
      2,
      'skip',
    );
    const next =
      'Bank\n\nDate,Text,Amount\n2026-04-02,Rent,6.00\n2026-04-01,Float as of 1 April 2026,"1,105.00"\nTotal,,"1,111.00"\n';
    expect((await read(next, reading)).account).toMatchObject({ lines: { rows: 1, leftOut: 1 }, differences: [] });
  });

  test('takes no other row with it', async () => {
    const content = 'Date,Text,Amount\n2026-03-01,Rent,1.00\n2026-03-02,Rent,5.00\n';
    expect((await read(content, await chosen(content, 2, 'skip'))).lines).toEqual([3]);
    expect((await read(INVOICES.replace('I-1', 'I-9'), await chosen(INVOICES, 2, 'skip'))).rows).toHaveLength(3);
  });

  test('can make any line the header or a row', async () => {
    const content = 'Stock,list\nItem,Place\nBolt,Shelf\n';
    expect(await table(`March,2026\n${content}`, await chosen(content, 2, 'header'))).toEqual([
      'Item|Place',
      'Bolt|Shelf',
    ]);
    expect((await read('Nut,Bin\nCog,Box\n', await chosen(content, 1, 'row'))).rows).toHaveLength(2);
    const totalled = `${INVOICES}Total,,18.00\n`;
    expect((await read(totalled, await chosen(totalled, 5, 'row'))).rows).toHaveLength(4);
    const twoRows = fixture('two-row-header.csv');
    expect((await read(twoRows, await chosen(twoRows, 2, 'row'))).rows).toHaveLength(3);
  });
});
