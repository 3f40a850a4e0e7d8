// The ways to write a day. Patterns keep to what JavaScript and DuckDB's RE2 read alike, and ignore letter case.
import type { CalendarNames } from './month-names';

export type DateOrder = 'date-ymd' | 'date-dmy' | 'date-mdy';

const PARTS = {
  d: '0?[1-9]|[12]\\d|3[01]',
  dd: '0[1-9]|[12]\\d|3[01]',
  m: '0?[1-9]|1[0-2]',
  mm: '0[1-9]|1[0-2]',
  name: '',
  quarter: '[1-4]',
  yy: '\\d\\d',
  yyyy: '\\d{4}',
  /** The year of a date that has no day. Outside 1900 to 2099, four digits there are more likely an account number. */
  recent: '(?:19|20)\\d\\d',
  hour: '[01]?\\d|2[0-3]',
  minute: '[0-5]\\d',
  second: '[0-5]\\d',
  meridiem: '[AP]',
};
export type DayPart = keyof typeof PARTS;

export interface DaySpelling {
  /** Has a group for each of `parts`, and no other. */
  pattern: string;
  parts: DayPart[];
  /** How to write a day like this, in `strftime`'s codes. A month or a quarter alone has none. */
  layout?: string;
  /** Whether `strptime` reads all that the pattern matches with `layout`, which is several times quicker. */
  simple?: boolean;
  /** Set if only this date format reads the spelling. Otherwise every date format does. */
  only?: DateOrder;
}

/** `template` is a pattern with parts in angle brackets, such as `<dd>`. */
function spelling(template: string, more: Omit<DaySpelling, 'pattern' | 'parts'>, names?: CalendarNames): DaySpelling {
  const parts: DayPart[] = [];
  const pattern = template.replace(/<([a-z]+)>/g, (_, part: DayPart) => {
    parts.push(part);
    return `(${part === 'name' ? [...(names?.months.keys() ?? [])].join('|') : PARTS[part]})`;
  });
  return { pattern, parts, ...more };
}

export const ISO_DAY = spelling('<yyyy>-<mm>-<dd>', { layout: '%Y-%m-%d', simple: true });

function* numericDays(): Generator<DaySpelling> {
  yield ISO_DAY;
  for (const mark of ['-', '/', '.']) {
    const simple = (parts: string, codes: string, only?: DateOrder) =>
      spelling(parts.replaceAll(' ', `[${mark}]`), { layout: codes.replaceAll(' ', mark), simple: true, only });
    yield simple('<yyyy> <m> <d>', '%Y %m %d');
    yield simple('<d> <m> <yyyy>', '%d %m %Y', 'date-dmy');
    yield simple('<m> <d> <yyyy>', '%m %d %Y', 'date-mdy');
    // Unpadded, `1.2.10` and `1-2-10` are far more often section numbers than dates.
    const [day, month] = mark === '/' ? ['<d>', '<m>'] : ['<dd>', '<mm>'];
    yield simple(`${day} ${month} <yy>`, '%d %m %y', 'date-dmy');
    yield simple(`${month} ${day} <yy>`, '%m %d %y', 'date-mdy');
  }
  yield spelling('<yyyy>\\. ?<m>\\. ?<d>\\.?', { layout: '%Y.%m.%d.' });
  yield spelling('<d>\\. ?<m>\\. ?<yyyy>\\.?', { layout: '%d. %m. %Y', only: 'date-dmy' });
  yield spelling('<yyyy>年<m>月<d>日', { layout: '%Y年%m月%d日' });
  yield spelling('<m>/<recent>', {});
  yield spelling('<mm>[-.]<recent>', {});
}
export const NUMERIC_DAYS = [...numericDays()];

/**
 * Spellings that count as dates only if the field's type was set. Otherwise `20261231` is a number and `2026-12` is
 * text, and both sort correctly as they are.
 */
export const CHOSEN_DAYS = [
  spelling('<yyyy><mm><dd>', { layout: '%Y%m%d', simple: true, only: 'date-ymd' }),
  spelling('<recent>[-/.]<m>', { only: 'date-ymd' }),
];

export function namedDays(names: CalendarNames): DaySpelling[] {
  if (names.months.size === 0) return [];
  const day = '<d>(?:\\.|st|nd|rd|th|er|º)?';
  const templates: [template: string, layout?: string][] = [
    ['<d>-<name>\\.?-<yyyy>', '%d-%b-%Y'],
    ['<d>-<name>\\.?-<yy>', '%d-%b-%y'],
    [`${day}(?: de |[ /])?<name>\\.?(?: de |, |[ /])?<yyyy>(?: ?[rгр]\\.)?`, '%d %b %Y'],
    [`${day}[ /]?<name>\\.?[ /]?<yy>`, '%d %b %y'],
    [`<name>\\.?(?: +|[-/])${day}(?:, ?|[- /])<yyyy>`, '%b %d, %Y'],
    ['<yyyy>(?:\\. |[- /])<name>\\.?[- /]<d>\\.?', '%Y-%b-%d'],
    ['<name>\\.?(?: de |[- /])<recent>'],
    ["<name>\\.?(?:[- /]| ?['’])<yy>"],
  ];
  return templates.map(([template, layout]) => spelling(template, { layout }, names));
}

/** A quick test that every date with a word in it passes. Month names are looked up only for cells that pass it. */
export const MAY_HAVE_NAME = /\p{L}[-. ,'’/]+\d{1,4}(?!\d)|\d\p{L}{3,}\d/u;

const LETTERS: Record<string, DayPart> = {
  YYYY: 'yyyy',
  YY: 'yy',
  MMMM: 'name',
  MMM: 'name',
  MM: 'mm',
  M: 'm',
  DD: 'dd',
  D: 'd',
  Q: 'quarter',
  HH: 'hour',
  H: 'hour',
  SS: 'second',
};
const PIECE = new RegExp(`"[^"]*"|${Object.keys(LETTERS).join('|')}|.`, 'gi');

/**
 * Turns a user's date pattern, such as `DD.MM.YYYY`, into a spelling. Text in double quotes is taken literally.
 * Undefined unless the pattern has a month or an hour, and no part twice.
 */
export function dayOfPattern(pattern: string, names: CalendarNames): DaySpelling | undefined {
  const pieces = pattern.trim().match(PIECE) ?? [];
  const partAt = (at: number) => LETTERS[pieces[at]?.toUpperCase() ?? ''];
  const template = pieces.map((piece, at) => {
    const part = partAt(at);
    if (!part)
      return piece
        .replace(/^"|"$/g, '')
        .replace(/[\\^$.*+?()[\]{}|<]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16)}`);
    if (part === 'quarter') return 'Q?<quarter>';
    if (part === 'name') return '<name>\\.?';
    if (part === 'mm' && [1, 2].some((back) => partAt(at - back) === 'hour')) return '<minute>';
    // A day or month may lack its leading zero, unless it directly follows another part: then it would be ambiguous.
    return (part === 'dd' || part === 'mm') && !partAt(at - 1) ? `<${part[0]}>` : `<${part}>`;
  });
  if (template.includes('<hour>')) template.push('(?: ?<meridiem>M)?');
  const day = spelling(template.join(''), {}, names);
  const uses = (...parts: DayPart[]) => day.parts.filter((part) => parts.includes(part)).length;
  const months = uses('m', 'mm', 'name', 'quarter');
  const isWhole = months + uses('hour') > 0 && Math.max(months, uses('yy', 'yyyy'), uses('d', 'dd')) <= 1;
  return isWhole && new Set(day.parts).size === day.parts.length ? day : undefined;
}
