import { looseName } from '../words';
import type { Column, Sample } from './sample';

/** A target field that may refer to a source field. */
export interface FieldLink {
  target: Column;
  source: Column;
  /** What the names say: 1 for the same name, more if it also names the source, and 0 for nothing. */
  named: number;
}

const bare = (name: string) => looseName(name).replace(/[^\p{L}\p{N}]/gu, '');
const GENERIC = /^(?:id|key|code|no|nr|num|number|name|index|row|line|)$/;
const stemOf = (name: string) => bare(name).replace(/(?<=...)(?:id|key|code|no|nr|num|number)$/, '');
const singular = (name: string) => name.replace(/\d+$/, '').replace(/ies$/, 'y').replace(/s$/, '');

function nameEvidence(target: string, source: string, sourceDataset: string): number {
  const namesDataset = stemOf(target).length > 2 && singular(bare(sourceDataset)).endsWith(stemOf(target));
  if (bare(target) === bare(source)) return namesDataset ? 1.5 : GENERIC.test(bare(source)) ? 0.5 : 1;
  if (GENERIC.test(bare(source))) return namesDataset ? 1.2 : 0;
  const [a, b] = [stemOf(target), stemOf(source)];
  return Math.min(a.length, b.length) > 3 && (a.endsWith(b) || b.endsWith(a)) ? 0.7 : 0;
}

const isSmall = ({ kind, distinct }: Column) =>
  kind === 'integer' && [...distinct].some((key) => Math.abs(Number(key)) < 1000);
const shapeOf = ({ distinct }: Column) => [...distinct][0]?.replace(/\p{L}+/gu, 'a').replace(/\d/g, '9');

/** Whether shared values could be more than chance. Counters, dates, amounts and flags overlap in unrelated tables. */
const tellsByValues = (column: Column) =>
  column.distinct.size > 1 &&
  (column.kind === 'integer'
    ? !isSmall(column)
    : column.kind === 'text' && [...column.distinct].some((key) => key.length > 2));

/** The pairs of fields that their names or their values link. */
export function linkFields(target: Sample, source: Sample, sourceDataset: string): FieldLink[] {
  const sourceNames = new Set(source.columns.map(({ field }) => bare(field.name)));
  const shared = target.columns.filter(({ field }) => sourceNames.has(bare(field.name))).length;
  const sameLayout = shared * 2 > Math.min(target.columns.length, source.columns.length);
  const telling = new Set([...target.columns, ...source.columns].filter(tellsByValues));
  return source.columns.flatMap((to) =>
    target.columns.flatMap((from) => {
      const named = nameEvidence(from.field.name, to.field.name, sourceDataset);
      // Each table has its own `id`.
      if (named === 0.5 && !sameLayout && isSmall(from) && isSmall(to)) return [];
      if (named > 0) return { target: from, source: to, named };
      if (!telling.has(from) || !telling.has(to)) return [];
      let found = 0;
      for (const key of from.distinct) found += Number(to.distinct.has(key));
      const likely = source.whole
        ? found >= 2 && found * 4 >= from.distinct.size
        : found >= 2 || shapeOf(from) === shapeOf(to);
      return likely ? { target: from, source: to, named } : [];
    }),
  );
}
