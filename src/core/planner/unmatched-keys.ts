// Most keys of a target are in the source byte for byte. Those need no SQL, and of the source only the keys that look
// like one of the others do.

import type { DatasetSql } from '../query/dataset-sql';
import { rowsWhere } from '../tables/rows';
import { type Extract, entriesAt, spansOf, withColumns } from '../tables/scan/extract';
import { combineHashes, hashesOf, positionsOfHashes } from '../tables/scan/key-hashes';
import { ABSENT, KeyTable } from '../tables/scan/key-table';
import { SIZES } from '../tables/scan/part';
import { spanText } from '../tables/scan/spans';
import { columnsOf, type Field } from '../tables/table';
import { Derived } from './distinct-rows';
import { type ComparedPair, isHashSure } from './hashes';

/** Bytes that start a letter or digit, which no option takes out of a key. The others may start a space or an invisible character. */
const IS_SOLID = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[0-9A-Za-z\xc3-\xcb\xce-\xd7\xe4-\xed]/.test(String.fromCharCode(byte))),
);

/** For each key, whether every part of it is sure to be filled. An empty part matches nothing, not even its equal. */
function areFilled(keys: Extract, nulls: string[][]): Uint8Array {
  const filled = new Uint8Array(keys.rows.length).fill(1);
  let first = 0;
  for (const { bytes, bounds, rows, width } of spansOf(keys)) {
    for (const [column, markers] of nulls.entries()) {
      const lengths = markers.map((marker) => new TextEncoder().encode(marker).length);
      for (let at = 0, bound = column * 2; at < rows.length; at++, bound += width * 2) {
        const [start, end] = [bounds[bound] as number, bounds[bound + 1] as number];
        let solid = start;
        // An escape is followed by a letter that is not in the cell.
        while (solid < end && !IS_SOLID[bytes[solid] as number]) solid += bytes[solid] === 27 ? 2 : 1;
        const mayBeMarker =
          lengths.length > 0 && lengths.some((length) => length <= end - start && end - start <= length * 2);
        if (solid >= end || (mayBeMarker && markers.includes(spanText(bytes, start, end)))) filled[first + at] = 0;
      }
    }
    first += rows.length;
  }
  return filled;
}

/** Whether the same filled cell is the same key on both sides. `1.200` is not, where one has a decimal comma. */
function readsAlike({ as, operands: [one, other] }: ComparedPair, target: DatasetSql, source: DatasetSql): boolean {
  if (as === 'text') return true;
  const isClean = [one, other].every(({ profile }) => !profile.odd && !profile.textAsKeys);
  return isClean && target.notation(one.field as Field)?.format === source.notation(other.field as Field)?.format;
}

export interface Keys {
  dataset: DatasetSql;
  /** Distinct rows, with the cells of the dataset's `questioned` fields. */
  entries: Extract;
}

const projections = new Derived<Extract>();
const unsettled = new Derived<Derived<Extract>>();
const alike = new Derived<Derived<Extract>>();
const hashes = new Derived<ReturnType<typeof hashesOf>>();

const placesOf = ({ dataset }: Keys, fields: Field[]) =>
  fields.map(({ column }) => columnsOf(dataset.loaded.questioned ?? []).indexOf(column));
const projected = (entries: Extract, places: number[]) =>
  projections.of(entries, places, () => withColumns(entries, places));
const hashesAt = (entries: Extract, place: number) => hashes.of(entries, place, () => hashesOf(entries, place));

/** Whether both operands are fields that were passed over as they are assumed to be. */
const isOfFields = ({ operands }: ComparedPair) => operands.every(({ field }) => field && !field.rival);
const fieldsOf = (pairs: ComparedPair[], side: 0 | 1) => pairs.map(({ operands }) => operands[side].field as Field);

/** The target's entries, less those that the source has byte for byte, where that proves a match on all the pairs. */
export function withoutEqualKeys(target: Keys, source: Keys, all: ComparedPair[]): Extract {
  if (all.length === 0 || !all.every((pair) => isOfFields(pair) && readsAlike(pair, target.dataset, source.dataset)))
    return target.entries;
  const [own, theirs] = [placesOf(target, fieldsOf(all, 0)), placesOf(source, fieldsOf(all, 1))];
  const nulls = all.map(({ operands }) => operands.flatMap(({ profile }) => profile.nulls));
  return unsettled
    .of(target.entries, '', () => new Derived())
    .of(source.entries, [own, theirs, nulls], () => {
      const [keys, known] = [projected(target.entries, own), projected(source.entries, theirs)];
      const table = new KeyTable(all.length, known.rows.length, SIZES.hashBits);
      const [found, filled] = [new Int32Array(keys.rows.length), areFilled(keys, nulls)];
      table.look(known, new Int32Array(known.rows.length), 0, true);
      table.look(keys, found, 0, false);
      for (let at = 0; at < found.length; at++) if (!filled[at]) found[at] = ABSENT;
      return entriesAt(
        target.entries,
        rowsWhere(found, (position) => position === ABSENT),
      );
    });
}

/** The source's entries that could match one of the target's on all the pairs, and a few more. */
export function keysLike(target: Keys, source: Keys, all: ComparedPair[]): Extract {
  const pairs = all.filter((pair) => isOfFields(pair) && isHashSure(pair, true));
  const [own, theirs] = [placesOf(target, fieldsOf(pairs, 0)), placesOf(source, fieldsOf(pairs, 1))];
  const sure = pairs.map((pair) => isHashSure(pair, false));
  return alike
    .of(target.entries, '', () => new Derived())
    .of(source.entries, [own, theirs, sure], () => {
      if (target.entries.rows.length === 0) return entriesAt(source.entries, new Int32Array());
      const usable = pairs
        .map(
          (_, at) =>
            [hashesAt(target.entries, own[at] as number), hashesAt(source.entries, theirs[at] as number)] as const,
        )
        .filter(([a, b], at) => sure[at] || (a.ascii && b.ascii));
      if (usable.length === 0) return source.entries;
      const [wanted, offered] = [
        combineHashes(usable.map(([a]) => a.hashes)),
        combineHashes(usable.map(([, b]) => b.hashes)),
      ];
      return entriesAt(source.entries, positionsOfHashes(offered, wanted));
    });
}
