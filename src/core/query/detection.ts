// Finds a field's type and notation from its cells.

import { Refusal } from '../base/problem';
import { quoted } from '../base/words';
import { MOST_DIGITS } from '../sql/exact-numbers';
import { anyOf, literal } from '../sql/quoting';
import { datePattern } from '../values/dates';
import { MAY_HAVE_NAME } from '../values/day-spellings';
import { FILE_WIDE_MARKERS, type Format, formatLabel, NO_VALUE, NULL_MARKER } from '../values/formats';
import { type CalendarNames, calendarNames } from '../values/month-names';
import { DASH, LEADING_ZERO, MARK_PAIRS } from '../values/numbers';
import { type Notation, notationType, type Profile } from '../values/profile';
import {
  everyDate,
  isNumberFormat,
  isValueLike,
  NUMBER_FORMATS,
  type Spelling,
  spellingFor,
  type ValueFormat,
} from '../values/spellings';
import { type CellSurvey, matches, type SurveyCounts } from './survey';

/** Where several fit equally, the earlier one is preferred. */
const DETECTED: ValueFormat[] = ['number-point', 'number-comma', 'date-ymd', 'date-dmy', 'date-mdy'];
const RIVALS: Partial<Record<Format, ValueFormat>> = { 'number-point': 'number-comma', 'date-dmy': 'date-mdy' };
const areRivals = (a: Format, b?: Format) => !!b && (RIVALS[a] === b || RIVALS[b] === a);

const isOneOf = (texts: string[]) => (texts.length ? `c IN (${texts.map(literal).join(', ')})` : 'false');

const WORD = '[^\\x00-@]{2,}';
/** Patterns in the place of names, which any name matches. */
const ANY_NAMES = { months: new Map([[WORD, 0]]), weekdays: new Set([`${WORD}(?:-${WORD})?`]) };

/** SQL for `isValueLike`. The month names of all languages are slow to match, so only cells that could be dates meet them. */
function valueLikeSql(survey: CellSurvey): string {
  const isDate = (names?: CalendarNames) => matches(`(?i)${datePattern(everyDate(names))}`);
  const dates = survey.mayHold(MAY_HAVE_NAME)
    ? `if(${isDate(ANY_NAMES)}, ${isDate(calendarNames().all)}, false)`
    : isDate();
  const numbers = NUMBER_FORMATS.map((format) => survey.fits({ format, style: 'measured' }));
  return `CASE WHEN regexp_matches(c, ${literal(`\\d|${DASH}`)}) THEN ${anyOf([...numbers, dates])} ELSE false END`;
}

export interface Known {
  name: string;
  /** Whether the user chose `format`. */
  chosen: boolean;
  /** From the user or from the field's source. */
  format?: Format;
  /** Set to accept only the spellings that detection would, even though there is a `format`. */
  strict?: boolean;
  /** Looks for values of this kind, however few cells hold them. */
  expected?: Notation['kind'];
  storedNumbers?: boolean;
  /** Rules out the rival of this format. */
  convention?: Format;
  /** Whether `NA` and its kin may mean NULL. */
  markers: boolean;
}

/** The profile of a field from its own cells alone. The profiler may then adjust it from the file's other fields. */
export interface Detected extends Profile {
  /** The markers `NULL` and `\N`, if found among text. They mean NULL only if another field shows that they do. */
  unproven: string[];
}

/**
 * Finds the notation that fits the most cells. A format is counted over all rows only once a sampled cell fits it.
 * Cells that the best notation cannot read are sampled next, until they suggest no new spelling.
 */
async function bestNotations(
  survey: CellSurvey,
  head: string[],
  filled: number,
  formats: ValueFormat[],
  chosen: boolean,
) {
  const measured = new Map<string, SurveyCounts>();
  const measure = async (spelling: Spelling) => {
    const key = JSON.stringify(spelling, (_, value) => (value instanceof Set ? [...value] : value));
    if (!measured.has(key)) measured.set(key, await survey.measure(spelling));
    return measured.get(key) as SurveyCounts;
  };
  let seen = head;
  let best: SurveyCounts | undefined;
  for (let tried = -1; tried < measured.size && best?.notation.fits !== filled; ) {
    tried = measured.size;
    const options = formats
      .flatMap((format) => spellingFor(seen, format, chosen) ?? [])
      .sort((a, b) => b.fits - a.fits);
    for (const { spelling } of options) {
      const next = await measure(spelling);
      if (!best || next.notation.fits > best.notation.fits) best = next;
      if (best.notation.fits === filled) break;
    }
    if (best?.notation.fits === filled) break;
    const unread = await survey.sample(
      `${formats.length > 1 ? valueLikeSql(survey) : 'true'} AND NOT ${best ? `(${survey.fits(best.notation)})` : 'false'}`,
    );
    seen = [...new Set([...seen, ...unread.map(({ text }) => text)])];
    if (measured.size === 0 && tried === 0 && formats.some((format) => spellingFor(seen, format, chosen))) tried = -1;
  }
  return { best: best?.notation.fits ? best : undefined, seen, measure };
}

/** Whether the rival format could read the same cells. Dates with dots cannot be month first: nobody writes them so. */
const couldBeMisread = (notation: Notation) =>
  notation.kind === 'number'
    ? notation.places === 3 || notation.places === 5 || notation.style !== 'plain'
    : notation.days.some(({ only, layout }) => only && !layout?.includes('.'));

async function findRival(survey: CellSurvey, search: Awaited<ReturnType<typeof bestNotations>>, notation: Notation) {
  const format = RIVALS[notation.format];
  if (!format || !couldBeMisread(notation)) return undefined;
  const chosen = notation.kind === 'number' && notation.style === 'chosen';
  const own = spellingFor(search.seen, notation.format, chosen);
  const option = spellingFor(search.seen, format, chosen);
  if (!option || !own || option.fits < own.fits) return undefined;
  const examples = notation.kind === 'number' ? await survey.disagreements(notation, notation) : undefined;
  const seen = [...search.seen, ...(examples ?? []).map(({ text }) => text)];
  const rival = (await search.measure((spellingFor(seen, format, chosen) ?? option).spelling)).notation;
  if (rival.fits < notation.fits) return undefined;
  const cells = examples ?? (await survey.disagreements(notation, rival));
  return cells.length > 0 ? { rival, examples: cells } : undefined;
}

/**
 * The rival of a format that was set, if it reads all the same cells and more: the file is then written the other way.
 */
async function betterThanSet(survey: CellSurvey, seen: string[], notation: Notation): Promise<Notation | undefined> {
  const format = DETECTED.find((other) => areRivals(other, notation.format));
  const rival = format && (await bestNotations(survey, seen, Number.POSITIVE_INFINITY, [format], true)).best?.notation;
  if (!rival || rival.fits <= notation.fits) return undefined;
  const [onlyOwn] = await survey.count([`${survey.fits(notation)} AND NOT ${survey.fits(rival)}`]);
  return onlyOwn ? undefined : rival;
}

/** Whether any marks surely mean debit and credit: every number but zero has one, and both marks of one pair occur. */
const marksAreProven = ({ notation, hasUnmarked }: SurveyCounts) =>
  notation.kind === 'date' ||
  !notation.marks ||
  (!hasUnmarked && MARK_PAIRS.some((pair) => pair.toSorted().join() === notation.marks?.join()));

/** Types one field from all its rows. */
export async function detect(survey: CellSurvey, known: Known): Promise<Detected> {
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
  // The usual case first: if one notation fits every cell, there are no markers to count.
  const likely = known.format !== 'text' && valueLikeCells === head.length && filled > 0;
  const first = likely ? await bestNotations(survey, head, filled, formats, isSet) : undefined;
  const mayHaveMarkers = first?.best?.notation.fits !== filled && (known.markers || known.format !== 'text');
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
    // Lone dashes often fill most rows and may mean anything, so they count neither for nor against.
    const [valueLike = 0, dashes = 0] = await survey.count([valueLikeSql(survey), matches(DASH)]);
    return valueLike > dashes && (valueLike - dashes) * 2 >= values - dashes;
  };
  if (valueLikeCells === 0 && !(await isMostlyValues())) return text;

  let search = first ?? (await bestNotations(survey, head, values, formats, isSet));
  let { best } = search;
  if (best?.notation.kind === 'number' && best.notation.places > 0 && best.notation.fits < values) {
    // Among amounts with decimals, a lone dash is zero.
    const [dashes = 0] = await survey.count([matches(DASH)]);
    if (best.notation.fits + dashes === values)
      best = await search.measure({ format: best.notation.format, style: 'chosen' });
  }
  const allFit = best?.notation.fits === values;
  const clean = allFit || known.format !== undefined;
  let zeros: Profile['examples'] = [];
  if (!clean) {
    if (!(await isMostlyValues())) return text;
    zeros = await survey.sample(matches(LEADING_ZERO), 3);
    // Cells such as `12E3` are numbers only if the type is set. Their notation is still found, so that the user is
    // asked before they are sorted as text.
    if (!best && zeros.length === 0) search = await bestNotations(survey, head, values, formats, true);
    best = search.best;
  }
  const numbers = best ? [best.notation.format] : formats;
  for (const format of !allFit && (isSet || (!clean && !best)) ? numbers.filter(isNumberFormat) : []) {
    const measured = await search.measure({ format, style: 'measured' });
    if (measured.notation.fits > (best?.notation.fits ?? 0) * 2 && zeros.length === 0) best = measured;
  }
  if (!best && known.chosen && known.format) {
    throw new Refusal(
      'settings',
      `No cell of ${quoted(known.name)}, such as ${quoted(head[0] ?? '')}, can be read as “${formatLabel(known.format)}”. Choose another type, or for dates give their pattern, such as DD.MM.YYYY.`,
      { place: { field: known.name } },
    );
  }
  if (!best) return zeros.length ? { ...text, codes: 'leading-zeros', examples: zeros } : text;

  const { notation, placesVary, hasExponent } = best;
  if (notation.kind === 'number' && notation.wholeDigits > MOST_DIGITS) return { ...text, codes: 'too-long' };
  const mixedUnits = notation.kind === 'number' && notation.mixedUnits;
  const typed = known.format !== undefined || (allFit && !mixedUnits && marksAreProven(best));
  const profile: Detected = clean ? { ...text, nulls: present, unproven: [], notation } : { ...text, notation };
  if (typed) profile.type = notationType(notation);
  const oddCount = (clean ? values : filled) - notation.fits;
  if (oddCount > 0 || !typed) {
    const condition = oddCount > 0 ? `NOT (${survey.fits(notation)})` : 'true';
    profile.odd = { count: oddCount, cells: await survey.sample(`${condition} AND NOT ${isOneOf(profile.nulls)}`, 3) };
  }
  if (!isSet && notation.kind === 'number' && (hasExponent || notation.marks)) profile.textAsKeys = true;
  if (known.chosen && oddCount > 0) profile.rival = await betterThanSet(survey, search.seen, notation);
  if (known.format) return profile;

  if (notation.format === known.convention) profile.inferred = true;
  else if (!known.storedNumbers || notation.kind === 'date')
    Object.assign(profile, await findRival(survey, search, notation));
  if (notation.kind !== 'number') return profile;
  if (zeros.length) return { ...profile, codes: 'leading-zeros', examples: zeros };
  if (mixedUnits) return { ...profile, codes: 'mixed-units' };
  const twice = placesVary && !profile.rival ? await survey.sameNumberTwice(notation) : [];
  return twice.length ? { ...profile, codes: 'decimal-places', examples: twice } : profile;
}
