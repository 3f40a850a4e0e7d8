import { Refusal } from '../problem';
import { literal } from '../sql/quoting';
import { quoted } from '../words';
import { FILE_WIDE_MARKERS, FORMAT_LABELS, type Format, NULL_MARKERS } from './formats';
import { LEADING_ZERO } from './numbers';
import { type Profile, readingType, type ValueReading } from './profile';
import { matching, type Spelling, spellingFor, VALUE_LIKE, type ValueFormat } from './spellings';
import type { Measured, Survey } from './survey';

const MAX_DIGITS = 38;
const DASH = '[ $€£]*[-–][ $€£]*';
/** Where several fit equally, the earlier one is preferred. */
const DETECTED: ValueFormat[] = ['number-point', 'number-comma', 'date-ymd', 'date-dmy', 'date-mdy'];
const RIVALS: Partial<Record<Format, ValueFormat>> = { 'number-point': 'number-comma', 'date-dmy': 'date-mdy' };
const areRivals = (a: Format, b?: Format) => !!b && (RIVALS[a] === b || RIVALS[b] === a);

const matches = (pattern: string) => `regexp_full_match(c, ${literal(pattern)})`;
const isOneOf = (texts: string[]) => (texts.length ? `c IN (${texts.map(literal).join(', ')})` : 'false');
/** Cheap, and passed by every number and date: most text never reaches the full pattern. */
const VALUE_LIKE_SQL = `CASE WHEN ascii(c) NOT BETWEEN 65 AND 122 OR contains(c, ' ') THEN ${matches(VALUE_LIKE)} ELSE false END`;

export interface Known {
  name: string;
  /** Whether the user chose `format`. */
  chosen: boolean;
  /** From the user or from the field's source. */
  format?: Format;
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
async function bestReadings(survey: Survey, head: string[], filled: number, formats: ValueFormat[], loose: boolean) {
  const measured = new Map<string, Measured>();
  const measure = async (spelling: Spelling) => {
    const key = JSON.stringify(spelling);
    if (!measured.has(key)) measured.set(key, await survey.measure(spelling));
    return measured.get(key) as Measured;
  };
  let seen = head;
  let best: Measured | undefined;
  for (let tried = -1; tried < measured.size && best?.reading.fits !== filled; ) {
    tried = measured.size;
    const options = formats.flatMap((format) => spellingFor(seen, format, loose) ?? []).sort((a, b) => b.fits - a.fits);
    for (const { spelling } of options) {
      const next = await measure(spelling);
      if (!best || next.reading.fits > best.reading.fits) best = next;
      if (best.reading.fits === filled) break;
    }
    if (best?.reading.fits === filled) break;
    const unread = await survey.sample(
      `${VALUE_LIKE_SQL} AND NOT ${best ? `(${survey.fits(best.reading)})` : 'false'}`,
    );
    seen = [...new Set([...seen, ...unread.map(({ text }) => text)])];
    if (measured.size === 0 && tried === 0 && formats.some((format) => spellingFor(seen, format, loose))) tried = -1;
  }
  return { best: best?.reading.fits ? best : undefined, seen, measure };
}

/** Nobody writes the month first with dots, so those dates need no second reading. */
const couldBeMisread = (reading: ValueReading) =>
  reading.kind === 'number'
    ? reading.places === 3 || reading.places === 5 || reading.style !== 'plain'
    : reading.days.some(({ only, strptime }) => only && !strptime.includes('.'));

async function findRival(survey: Survey, search: Awaited<ReturnType<typeof bestReadings>>, reading: ValueReading) {
  const format = RIVALS[reading.format];
  if (!format || !couldBeMisread(reading)) return undefined;
  const own = spellingFor(search.seen, reading.format, false);
  const option = spellingFor(search.seen, format, false);
  if (!option || !own || option.fits < own.fits) return undefined;
  const examples = reading.kind === 'number' ? await survey.disagreements(reading, reading) : undefined;
  const seen = [...search.seen, ...(examples ?? []).map(({ text }) => text)];
  const rival = (await search.measure((spellingFor(seen, format, false) ?? option).spelling)).reading;
  if (rival.fits < reading.fits) return undefined;
  const cells = examples ?? (await survey.disagreements(reading, rival));
  return cells.length > 0 ? { rival, examples: cells } : undefined;
}

const tooLong = (reading: ValueReading) =>
  reading.kind === 'number' && reading.wholeDigits + reading.places > MAX_DIGITS;

/** Types one field from all its rows. */
export async function detect(survey: Survey, known: Known): Promise<Detected> {
  const head = await survey.head();
  const valueLikeCells = matching(head, VALUE_LIKE).length;
  const filled = await survey.filled();
  const formats = known.format
    ? [known.format as ValueFormat]
    : DETECTED.filter((f) => !(known.storedNumbers && f === 'number-comma') && !areRivals(f, known.convention));
  // The usual case first: if one reading fits every cell, there are no markers to count.
  const likely = known.format !== 'text' && valueLikeCells === head.length && filled > 0;
  const whole = likely ? await bestReadings(survey, head, filled, formats, known.format !== undefined) : undefined;
  const markers = await survey.occurrences(known.markers && whole?.best?.reading.fits !== filled ? NULL_MARKERS : []);
  const noneSeen = !known.format && valueLikeCells === 0 && filled > 0;
  const [valueLike] = noneSeen ? (survey.headIsWhole ? [0] : await survey.count([VALUE_LIKE_SQL])) : [];
  const present = [...markers.keys()];
  const values = [...markers.values()].reduce((rest, cells) => rest - cells, filled);
  const text: Detected = {
    type: 'text',
    filled,
    nulls: [],
    unproven: present.filter((m) => FILE_WIDE_MARKERS.includes(m)),
  };
  // Accounting formats write zero as a dash, often in most rows.
  const [dashes = 0] = matching(head, DASH).length ? await survey.count([matches(DASH)]) : [];
  const tooFew = (cells: number) => cells === 0 || cells * 2 < values - dashes;
  if (known.format === 'text' || values === 0 || (valueLike !== undefined && tooFew(valueLike))) return text;

  let search = whole ?? (await bestReadings(survey, head, values, formats, known.format !== undefined));
  const allFit = search.best?.reading.fits === values;
  const clean = allFit || known.format !== undefined;
  let zeros: Profile['examples'] = [];
  if (!clean) {
    if (tooFew(valueLike ?? (await survey.count([VALUE_LIKE_SQL]))[0] ?? 0)) return text;
    zeros = await survey.sample(matches(LEADING_ZERO), 3);
    // Exponents and unit words are not numbers unasked, yet sorting them as text would be silently wrong.
    if (!search.best && zeros.length === 0) search = await bestReadings(survey, head, values, formats, true);
  }
  if (!search.best && known.chosen && known.format) {
    throw new Refusal(
      'settings',
      `No cell of ${quoted(known.name)}, such as ${quoted(head[0] ?? '')}, can be read as “${FORMAT_LABELS[known.format]}”. Read it as text, and use a formula such as strptime.`,
      { place: { field: known.name } },
    );
  }
  if (!search.best) return zeros.length ? { ...text, codes: 'leading-zeros', examples: zeros } : text;

  const { reading, mixedUnits, placesVary } = search.best;
  // A stored float's far places, as in 0.00000000000000005551115123125783, are no reason to call its field text.
  if (
    reading.kind === 'number' &&
    tooLong(reading) &&
    (known.storedNumbers || known.format) &&
    reading.wholeDigits <= 20
  )
    reading.places = MAX_DIGITS - 20;
  if (tooLong(reading)) return { ...text, codes: 'too-long' };
  const typed = known.format !== undefined || (allFit && !mixedUnits);
  const profile: Detected = clean ? { ...text, nulls: present, unproven: [], reading } : { ...text, reading };
  if (typed) profile.type = readingType(reading);
  const oddCount = (clean ? values : filled) - reading.fits;
  if (oddCount > 0 || !typed) {
    const condition = oddCount > 0 ? `NOT (${survey.fits(reading)}) AND NOT ${isOneOf(profile.nulls)}` : 'true';
    profile.odd = { count: oddCount, cells: await survey.sample(condition, 3) };
  }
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
