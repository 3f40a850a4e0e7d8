import { Refusal } from '../problem';
import { MOST_DIGITS } from '../sql/exact-numbers';
import { anyOf, literal } from '../sql/quoting';
import { quoted } from '../words';
import { datePattern } from './dates';
import { MAY_HAVE_NAME } from './day-spellings';
import { FILE_WIDE_MARKERS, type Format, formatLabel, NO_VALUE, NULL_MARKER } from './formats';
import { calendarNames } from './month-names';
import { DASH, LEADING_ZERO, MARK_PAIRS } from './numbers';
import { type Profile, readingType, type ValueReading } from './profile';
import {
  everyDate,
  isNumberFormat,
  isValueLike,
  NUMBER_FORMATS,
  type Spelling,
  spellingFor,
  type ValueFormat,
} from './spellings';
import { type Measured, matches, type Survey } from './survey';

/** Where several fit equally, the earlier one is preferred. */
const DETECTED: ValueFormat[] = ['number-point', 'number-comma', 'date-ymd', 'date-dmy', 'date-mdy'];
const RIVALS: Partial<Record<Format, ValueFormat>> = { 'number-point': 'number-comma', 'date-dmy': 'date-mdy' };
const areRivals = (a: Format, b?: Format) => !!b && (RIVALS[a] === b || RIVALS[b] === a);

const isOneOf = (texts: string[]) => (texts.length ? `c IN (${texts.map(literal).join(', ')})` : 'false');

/** SQL for `isValueLike`. Month names make it slow to compile, so they are left out where no cell has one. */
function valueLikeSql(survey: Survey): string {
  const dates = everyDate(survey.mayHold(MAY_HAVE_NAME) ? calendarNames().all : undefined);
  const numbers = NUMBER_FORMATS.map((format) => survey.fits({ format, style: 'measured' }));
  return `CASE WHEN regexp_matches(c, ${literal(`\\d|${DASH}`)}) THEN ${anyOf([...numbers, matches(`(?i)${datePattern(dates)}`)])} ELSE false END`;
}

export interface Known {
  name: string;
  /** Whether the user chose `format`. */
  chosen: boolean;
  /** From the user or from the field's source. */
  format?: Format;
  /** Reads only what detection would, though there is a `format`. */
  strict?: boolean;
  /** Looks for values of this kind, however few cells hold them. */
  expected?: ValueReading['kind'];
  storedNumbers?: boolean;
  /** Rules out the rival of this format. */
  convention?: Format;
  /** Whether `NA` and its kin may mean NULL. */
  markers: boolean;
}

/** One field on its own, before the rest of its file has a say. */
export interface Detected extends Profile {
  /** `NULL` and `\N` where they stand among text, so that only another field can prove them. */
  unproven: string[];
}

/**
 * The readings that fit the most cells, best first. Formats are tried on all rows only once a seen cell fits them,
 * and cells that the best one leaves unread are seen next, until they suggest nothing new.
 */
async function bestReadings(survey: Survey, head: string[], filled: number, formats: ValueFormat[], chosen: boolean) {
  const measured = new Map<string, Measured>();
  const measure = async (spelling: Spelling) => {
    const key = JSON.stringify(spelling, (_, value) => (value instanceof Set ? [...value] : value));
    if (!measured.has(key)) measured.set(key, await survey.measure(spelling));
    return measured.get(key) as Measured;
  };
  let seen = head;
  let best: Measured | undefined;
  for (let tried = -1; tried < measured.size && best?.reading.fits !== filled; ) {
    tried = measured.size;
    const options = formats
      .flatMap((format) => spellingFor(seen, format, chosen) ?? [])
      .sort((a, b) => b.fits - a.fits);
    for (const { spelling } of options) {
      const next = await measure(spelling);
      if (!best || next.reading.fits > best.reading.fits) best = next;
      if (best.reading.fits === filled) break;
    }
    if (best?.reading.fits === filled) break;
    const unread = await survey.sample(
      `${formats.length > 1 ? valueLikeSql(survey) : 'true'} AND NOT ${best ? `(${survey.fits(best.reading)})` : 'false'}`,
    );
    seen = [...new Set([...seen, ...unread.map(({ text }) => text)])];
    if (measured.size === 0 && tried === 0 && formats.some((format) => spellingFor(seen, format, chosen))) tried = -1;
  }
  return { best: best?.reading.fits ? best : undefined, seen, measure };
}

/** Nobody writes the month first with dots, so those dates need no second reading. */
const couldBeMisread = (reading: ValueReading) =>
  reading.kind === 'number'
    ? reading.places === 3 || reading.places === 5 || reading.style !== 'plain'
    : reading.days.some(({ only, layout }) => only && !layout?.includes('.'));

async function findRival(survey: Survey, search: Awaited<ReturnType<typeof bestReadings>>, reading: ValueReading) {
  const format = RIVALS[reading.format];
  if (!format || !couldBeMisread(reading)) return undefined;
  const chosen = reading.kind === 'number' && reading.style === 'chosen';
  const own = spellingFor(search.seen, reading.format, chosen);
  const option = spellingFor(search.seen, format, chosen);
  if (!option || !own || option.fits < own.fits) return undefined;
  const examples = reading.kind === 'number' ? await survey.disagreements(reading, reading) : undefined;
  const seen = [...search.seen, ...(examples ?? []).map(({ text }) => text)];
  const rival = (await search.measure((spellingFor(seen, format, chosen) ?? option).spelling)).reading;
  if (rival.fits < reading.fits) return undefined;
  const cells = examples ?? (await survey.disagreements(reading, rival));
  return cells.length > 0 ? { rival, examples: cells } : undefined;
}

/** The rival of a format that was set, if it reads all the same cells and more: the file is then written the other way. */
async function betterThanSet(survey: Survey, seen: string[], reading: ValueReading): Promise<ValueReading | undefined> {
  const format = DETECTED.find((other) => areRivals(other, reading.format));
  const rival = format && (await bestReadings(survey, seen, Number.POSITIVE_INFINITY, [format], true)).best?.reading;
  if (!rival || rival.fits <= reading.fits) return undefined;
  const [onlyOwn] = await survey.count([`${survey.fits(reading)} AND NOT ${survey.fits(rival)}`]);
  return onlyOwn ? undefined : rival;
}

/** Marks are debit and credit beyond doubt where every number but zero has one, and both of one pair occur. */
const marksAreProven = ({ reading, hasUnmarked }: Measured) =>
  reading.kind === 'date' ||
  !reading.marks ||
  (!hasUnmarked && MARK_PAIRS.some((pair) => pair.toSorted().join() === reading.marks?.join()));

/** Types one field from all its rows. */
export async function detect(survey: Survey, known: Known): Promise<Detected> {
  const head = await survey.head();
  const valueLikeCells = known.format ? head.length : head.filter(isValueLike).length;
  const filled = await survey.filled();
  const formats = known.format
    ? [known.format as ValueFormat]
    : DETECTED.filter(
        (f) =>
          !(known.storedNumbers && f === 'number-comma') &&
          !areRivals(f, known.convention) &&
          f.startsWith(known.expected ?? ''),
      );
  const isSet = known.format !== undefined && !known.strict;
  // The usual case first: if one reading fits every cell, there are no markers to count.
  const likely = known.format !== 'text' && valueLikeCells === head.length && filled > 0;
  const first = likely ? await bestReadings(survey, head, filled, formats, isSet) : undefined;
  const mayHaveMarkers = first?.best?.reading.fits !== filled && (known.markers || known.format !== 'text');
  const markers = mayHaveMarkers ? await survey.markers(known.markers ? NULL_MARKER : NO_VALUE) : new Map();
  const present = [...markers.keys()];
  const values = [...markers.values()].reduce((rest, cells) => rest - cells, filled);
  const text: Detected = {
    type: 'text',
    filled,
    nulls: [],
    unproven: present.filter((m) => FILE_WIDE_MARKERS.includes(m)),
  };
  if (known.format === 'text' || values === 0) return text;

  const isMostlyValues = async () => {
    if (known.expected) return true;
    if (valueLikeCells === 0 && survey.headIsWhole) return false;
    // Dashes may stand for anything, and often fill most rows.
    const [valueLike = 0, dashes = 0] = await survey.count([valueLikeSql(survey), matches(DASH)]);
    return valueLike > dashes && (valueLike - dashes) * 2 >= values - dashes;
  };
  if (valueLikeCells === 0 && !(await isMostlyValues())) return text;

  let search = first ?? (await bestReadings(survey, head, values, formats, isSet));
  let { best } = search;
  if (best?.reading.kind === 'number' && best.reading.places > 0 && best.reading.fits < values) {
    // Among amounts with decimals, a lone dash is zero.
    const [dashes = 0] = await survey.count([matches(DASH)]);
    if (best.reading.fits + dashes === values)
      best = await search.measure({ format: best.reading.format, style: 'chosen' });
  }
  const allFit = best?.reading.fits === values;
  const clean = allFit || known.format !== undefined;
  let zeros: Profile['examples'] = [];
  if (!clean) {
    if (!(await isMostlyValues())) return text;
    zeros = await survey.sample(matches(LEADING_ZERO), 3);
    // Cells such as `12E3` are not numbers unasked, yet sorting them as text would be silently wrong.
    if (!best && zeros.length === 0) search = await bestReadings(survey, head, values, formats, true);
    best = search.best;
  }
  const numbers = best ? [best.reading.format] : formats;
  for (const format of !allFit && (isSet || (!clean && !best)) ? numbers.filter(isNumberFormat) : []) {
    const measured = await search.measure({ format, style: 'measured' });
    if (measured.reading.fits > (best?.reading.fits ?? 0) * 2 && zeros.length === 0) best = measured;
  }
  if (!best && known.chosen && known.format) {
    throw new Refusal(
      'settings',
      `No cell of ${quoted(known.name)}, such as ${quoted(head[0] ?? '')}, can be read as “${formatLabel(known.format)}”. Choose another type, or for dates give their pattern, such as DD.MM.YYYY.`,
      { place: { field: known.name } },
    );
  }
  if (!best) return zeros.length ? { ...text, codes: 'leading-zeros', examples: zeros } : text;

  const { reading, placesVary, hasExponent } = best;
  if (reading.kind === 'number' && reading.wholeDigits > MOST_DIGITS) return { ...text, codes: 'too-long' };
  const mixedUnits = reading.kind === 'number' && reading.mixedUnits;
  const typed = known.format !== undefined || (allFit && !mixedUnits && marksAreProven(best));
  const profile: Detected = clean ? { ...text, nulls: present, unproven: [], reading } : { ...text, reading };
  if (typed) profile.type = readingType(reading);
  const oddCount = (clean ? values : filled) - reading.fits;
  if (oddCount > 0 || !typed) {
    const condition = oddCount > 0 ? `NOT (${survey.fits(reading)})` : 'true';
    profile.odd = { count: oddCount, cells: await survey.sample(`${condition} AND NOT ${isOneOf(profile.nulls)}`, 3) };
  }
  if (!isSet && reading.kind === 'number' && (hasExponent || reading.marks)) profile.textAsKeys = true;
  if (known.chosen && oddCount > 0) profile.rival = await betterThanSet(survey, search.seen, reading);
  if (known.format) return profile;

  if (reading.format === known.convention) profile.inferred = true;
  else if (!known.storedNumbers || reading.kind === 'date')
    Object.assign(profile, await findRival(survey, search, reading));
  if (reading.kind !== 'number') return profile;
  if (zeros.length) return { ...profile, codes: 'leading-zeros', examples: zeros };
  if (mixedUnits) return { ...profile, codes: 'mixed-units' };
  const twice = placesVary && !profile.rival ? await survey.sameNumberTwice(reading) : [];
  return twice.length ? { ...profile, codes: 'decimal-places', examples: twice } : profile;
}
