// How strongly the names and the cells of two files say that fields of one refer to fields of the other.
// A point is roughly a doubling of the odds. A high match rate earns no more than a fair one, since it would favour
// the check that finds nothing.
import { looseName } from '../base/words';
import {
  clash,
  isAboutEvents,
  isAboutThings,
  isAttribute,
  isLabel,
  isMeasure,
  isMoney,
  isRowNumber,
  likeness,
} from './names';
import type { Column, Sample } from './sample';

/** A target field that may refer to a source field. */
export interface Link {
  target: Column;
  source: Column;
}

/** How much of the target's key the source has. */
export interface Overlap {
  /** The share of rows or of distinct keys, whichever is higher. */
  rate: number;
  /** How many distinct keys. */
  hits: number;
}

/** From this many points, a check that no other is close to can be taken without asking. */
export const SURE = 6;
export const CLOSE = 2;
/** Below this, a check is not worth showing. */
export const PLAUSIBLE = 2.5;

export const isWording = ({ kind, subjects }: Column): boolean => kind === 'words' || isLabel(subjects);

const namesFile = (column: Column, { subjects }: Sample) => likeness(column.subjects, subjects) > 0;

/** Whether a field holds the identifier of its own file's rows, as `id` or `Invoice No` does among invoices. */
const isOwnKey = (column: Column, file: Sample) =>
  column.uniqueness > 0.75 && (column.subjects.length === 0 || namesFile(column, file));

/** Whether a target field is called after the source's file, as `client_id` is after `customers`. */
const refersToFile = ({ target }: Link, source: Sample) =>
  namesFile(target, source) && (!isAboutEvents(source.subjects) || isAboutEvents(target.subjects));

/** What the two names say, whichever file is the target. */
export function namePoints({ target, source }: Link): number {
  if (clash(target.subjects, source.subjects)) return -3;
  // Every file has an `id` of its own, but two that are not row counters are likely to be the same.
  if (target.subjects.length === 0 && looseName(target.field.name) === looseName(source.field.name))
    return target.counts || source.counts ? 0 : 1.5;
  const oneIsLabel = isLabel(target.subjects) !== isLabel(source.subjects);
  return oneIsLabel ? 0 : 2 * likeness(target.subjects, source.subjects);
}

export const isNamed = (link: Link, source: Sample): boolean =>
  namePoints(link) >= 1 ||
  (refersToFile(link, source) && isOwnKey(link.source, source) && isWording(link.target) === isWording(link.source));

/** In a short list, any field may happen to have no repeat. Its key is the one that comes first, or is named after it. */
export function isUniqueByChance(links: Link[], source: Sample): boolean {
  const [{ source: column }, second] = links as [Link, Link?];
  const isKey = (other: Column) => other.uniqueness >= 0.9 && other.kind === 'code' && isOwnKey(other, source);
  const before = source.columns.slice(0, source.columns.indexOf(column));
  return !second && source.size < 50 && !isOwnKey(column, source) && before.some(isKey);
}

/** A field that matches without being what identifies the source's rows. */
function kindPoints(link: Link, source: Sample, parts: number): number {
  const columns = [link.target, link.source];
  if (columns.some(({ kind }) => kind === 'amount')) return -5;
  if (columns.some(({ subjects, kind }) => isAttribute(subjects) || kind === 'currency'))
    return refersToFile(link, source) ? 0 : parts > 1 ? -3 : -7;
  if (columns.some(({ subjects }) => isMoney(subjects))) return -4;
  if (parts === 1 && isMeasure(link.target.subjects) && namePoints(link) <= 0) return -3;
  if (link.source.kind === 'date') return parts > 1 ? 0 : -4;
  return isWording(link.source) ? -2 : 0;
}

/** Above zero for a file of things that happened, and below for a list of things. */
function eventPoints({ columns, subjects }: Sample): number {
  const named = isAboutEvents(subjects) ? 1.5 : isAboutThings(subjects) ? -1.5 : 0;
  const amounts = columns.some(({ kind, subjects: own }) => isMoney(own) && (kind === 'amount' || kind === 'integer'));
  const decimals = columns.some(({ kind }) => kind === 'amount');
  return named + (amounts ? 1.5 : decimals ? 0.5 : 0) + (columns.some(({ kind }) => kind === 'date') ? 0.5 : 0);
}

/** Whether shared values could be more than chance. Any small number is among the numbers from 1 to 50. */
function surprise({ source }: Link, hits: number): number {
  if (hits < 2) return 0;
  const variety = Math.min(2.5, Math.log2(hits) / 2.5);
  if (source.kind !== 'integer' || !source.range) return 1.5 + variety;
  const { least, most, density } = source.range;
  if (density < 0.3 && most > 100) return 1.5 + variety;
  return least >= 1000 ? 1 + variety / 2 : least >= 100 ? 0.5 : 0;
}

/**
 * Where the target carries the source's names along, a row's name shows which source row it means. Gives the share of
 * rows on which `links` lead to that same row, or nothing if too few rows can tell.
 */
export function agreement(links: Link[], target: Sample, source: Sample): number | undefined {
  const keyOf = (side: keyof Link, row: number) => links.map((link) => link[side].keys[row]).join('\0');
  const wording = ({ columns }: Sample) =>
    columns.filter((column) => isWording(column) && !isAttribute(column.subjects)).slice(0, 4);
  const shares = wording(source)
    .filter((names) => names.uniqueness > 0.6 && !links.some((link) => link.source === names))
    .flatMap((names) => {
      const keys = new Map(names.keys.map((name, row) => [name, keyOf('source', row)]));
      return wording(target).flatMap((own) => {
        const rows = [...own.keys.keys()].filter((row) => own.keys[row] !== null && keys.has(own.keys[row] as string));
        const agreeing = rows.filter((row) => keys.get(own.keys[row] as string) === keyOf('target', row));
        return new Set(rows.map((row) => own.keys[row])).size < 2 ? [] : agreeing.length / rows.length;
      });
    });
  return shares.length ? Math.max(...shares) : undefined;
}
export const AGREES = 0.7;

/** Whether the target's numbers all lie at the low end of the source's, as a count or a rating does beside a list of ids. */
function staysLow({ target, source }: Link): boolean {
  const [own, listed] = [target.range, source.range];
  return !!own && !!listed && target.cells.length >= 20 && own.most < 100 && own.most < listed.most * 0.3;
}

const keyPoints = (uniqueness: number) => Math.min(2, 2 - (0.97 - uniqueness) * 7);

/** The evidence that `links` are how the target refers to the source, whose key has the given uniqueness. */
export function pointsOf(
  links: Link[],
  target: Sample,
  source: Sample,
  uniqueness: number,
  { rate, hits }: Overlap,
): number {
  const mean = (points: (link: Link) => number) => links.reduce((sum, link) => sum + points(link), 0) / links.length;
  const [first] = links as [Link];
  const single = links.length === 1;
  const named = links.every((link) => isNamed(link, source));
  const agrees = agreement(links, target, source);
  return [
    agrees === undefined ? 0 : agrees >= AGREES ? 2.5 : named ? 0 : -2,
    Math.min(1, (rate - 0.4) * 6),
    Math.max(...links.map((link) => surprise(link, hits))),
    keyPoints(uniqueness),
    mean(namePoints),
    mean((link) => (refersToFile(link, source) ? 2 : 0)),
    Math.min(...links.map((link) => kindPoints(link, source, links.length))),
    Math.max(-2, Math.min(2, (eventPoints(target) - eventPoints(source)) / 2)),
    single && isOwnKey(first.source, source) ? 1 : single && source.columns[0] === first.source ? 0.5 : 0,
    single && first.target.uniqueness < 0.6 ? 0.5 : 0,
    single && isOwnKey(first.target, target) && !refersToFile(first, source) ? -1.5 : 0,
    single && first.target.counts && !named ? -3 : 0,
    links.some((link) => isRowNumber(link.source.subjects) && link.source.counts) ? -4 : 0,
    single && !named && staysLow(first) ? -5 : 0,
    single && !named && first.source.kind === 'integer' && uniqueness < 0.8 ? -3 : 0,
    single || named ? 0 : -2,
    -0.5 * Math.max(0, links.length - 2),
    // With no value in common, the name must be about that one thing, as `Units on order` is not.
    hits === 0 && first.target.subjects.length > Math.max(1, first.source.subjects.length) ? -5 : 0,
  ].reduce((sum, points) => sum + points);
}
