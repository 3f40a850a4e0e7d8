const LANGUAGES = 'en de de-AT fr es it pt nl pl cs sk hu ro sv da nb fi tr el ru uk'.split(' ');
/** Abbreviations that exports use and `Intl` does not give, by month from 1. */
const OLDER: Record<string, Record<string, number>> = {
  en: { Sept: 9 },
  de: { Mrz: 3, Mär: 3, Maerz: 3 },
  fr: { fév: 2, aoû: 8 },
};
/** Many languages inflect a month's name beside a day. */
const STYLES: Intl.DateTimeFormatOptions[] = (['long', 'short'] as const).flatMap((length) => [
  { month: length },
  { month: length, day: 'numeric', weekday: length },
]);

export interface CalendarNames {
  /** Each name in capitals, with its month from 1. */
  months: Map<string, number>;
  weekdays: Set<string>;
}

const spellingsOf = (name: string) =>
  [name, name.normalize('NFD').replace(/\p{M}/gu, '')].map((each) => each.replace(/\.$/, '').toUpperCase());

function namesIn(language: string): CalendarNames {
  const names: CalendarNames = { months: new Map(), weekdays: new Set() };
  const addMonth = (name: string, month: number) => spellingsOf(name).map((each) => names.months.set(each, month));
  for (const style of STYLES) {
    const format = new Intl.DateTimeFormat(language, { ...style, timeZone: 'UTC' });
    // The fifteenths of one year fall on all seven weekdays.
    for (let month = 1; month <= 12; month++) {
      for (const { type, value } of format.formatToParts(Date.UTC(2026, month - 1, 15))) {
        if (type === 'month' && /^\p{L}+\.?$/u.test(value)) addMonth(value, month);
        if (type === 'weekday') for (const each of spellingsOf(value)) names.weekdays.add(each);
      }
    }
  }
  for (const [name, month] of Object.entries(OLDER[language] ?? {})) addMonth(name, month);
  return names;
}

const joinNames = (all: CalendarNames[]): CalendarNames => ({
  months: new Map(all.flatMap(({ months }) => [...months])),
  weekdays: new Set(all.flatMap(({ weekdays }) => [...weekdays])),
});

let known: { languages: CalendarNames[]; all: CalendarNames } | undefined;

/** Worked out on first use, since that takes some 30 ms and most files have no month names. */
export function calendarNames(): NonNullable<typeof known> {
  if (known) return known;
  const languages = LANGUAGES.map(namesIn);
  known = { languages, all: joinNames(languages) };
  return known;
}

const joined = new Map<string, CalendarNames>();

/** The names of as few languages as the cells need. Short lists keep the patterns quick. */
export function namesFor(cells: readonly string[]): CalendarNames {
  const { languages } = calendarNames();
  const needed: CalendarNames[] = [];
  for (const word of new Set(cells.flatMap((cell) => cell.toUpperCase().match(/\p{L}+(?:-FEIRA)?/gu) ?? []))) {
    for (const kind of ['months', 'weekdays'] as const) {
      const language = [...needed, ...languages].find((names) => names[kind].has(word));
      if (language && !needed.includes(language)) needed.push(language);
    }
  }
  const key = needed.map((names) => languages.indexOf(names)).join();
  if (!joined.has(key)) joined.set(key, joinNames(needed));
  return joined.get(key) as CalendarNames;
}

/** A text with `instead` in the place of each word that names a month. */
export const withoutMonths = (text: string, instead = ''): string =>
  text.replace(/\p{L}{3,}/gu, (word) => (calendarNames().all.months.has(word.toUpperCase()) ? instead : word));

export const ENGLISH_MONTHS =
  'January February March April May June July August September October November December'.split(' ');
