// The files of the month-end example: twelve subsidiaries, whose systems save a ledger in three ways.
const COMPANIES = 'AT BE CH DE DK ES FR IE IT NL PT SE'.split(' ');
const ACCOUNTS = {
  '0420': 'Machinery',
  '1200': 'Bank',
  '1400': 'Receivables',
  '4000': 'Sales',
  '6000': 'Payroll',
  '6300': 'Rent',
  '6650': 'Travel',
};
const TEXTS = ['Invoice', 'Crédit note', 'Accrual', 'Gebühr', 'Transfer'];
const ROWS = 40;

/** Accounts that the chart lacks, by the companies that post to them on every tenth row. */
const STRAYS: Record<string, string> = { BE: '9990', ES: '9990', DK: '7777', IT: '420' };

interface Posting {
  document: string;
  day: [string, string, string];
  account: string;
  text: string;
  cents: number;
}

const amount = (cents: number, mark: string) => (cents / 100).toFixed(2).replace('.', mark);

const LAYOUTS = [
  {
    header: 'Document,Posted,Account,Text,Amount',
    line: ({ document, day, account, text, cents }: Posting) =>
      [document, day.join('-'), account, text, amount(cents, '.')].join(),
    encode: (text: string) => new TextEncoder().encode(text),
  },
  {
    header: 'Account;Amount;Document;Posted;Text',
    line: ({ document, day, account, text, cents }: Posting) =>
      [account, amount(cents, ','), document, day.toReversed().join('.'), text].join(';'),
    // Windows-1252, for text that Latin-1 can hold.
    encode: (text: string) => Uint8Array.from(text, (character) => character.charCodeAt(0)),
  },
  {
    header: 'Posted\tDocument\tText\tAccount\tAmount',
    line: ({ document, day, account, text, cents }: Posting) =>
      [day.join('-'), document, text, account, amount(cents, '.')].join('\t'),
    encode: (text: string) => Uint16Array.from(`\ufeff${text}`, (character) => character.charCodeAt(0)),
  },
];

export function postings(company: string, month: 1 | 2): Posting[] {
  const place = COMPANIES.indexOf(company);
  const accounts = Object.keys(ACCOUNTS).sort();
  return Array.from({ length: ROWS }, (_, row) => {
    const stray = row % 10 === 9 && !(month === 2 && company === 'IT') && STRAYS[company];
    return {
      document: `D${month}${100 + row}`,
      day: ['2026', `0${month}`, String(1 + ((row * 5) % 28)).padStart(2, '0')],
      account: stray || (accounts[(row + place) % accounts.length] as string),
      text: TEXTS[row % TEXTS.length] as string,
      // The clearing account stays within what was accepted for it in the first month.
      cents: (((row + 3) * (place + 7) * 7919 * (stray === '9990' ? 1 : month)) % 480_000) - 60_000,
    };
  });
}

/** In the second month one subsidiary is late. */
export const companies = (month: 1 | 2): string[] => COMPANIES.filter((company) => month === 1 || company !== 'PT');

export const ledgers = (month: 1 | 2): File[] =>
  companies(month).map((company) => {
    const { header, line, encode } = LAYOUTS[COMPANIES.indexOf(company) % LAYOUTS.length] as (typeof LAYOUTS)[0];
    const text = [header, ...postings(company, month).map(line), ''].join('\r\n');
    return new File([encode(text)], `Ledger ${company} 2026-0${month}.csv`);
  });

export const CHART = [
  'Account,Name',
  ...Object.entries(ACCOUNTS)
    .sort()
    .map((entry) => entry.join()),
];
