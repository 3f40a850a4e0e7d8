// Where a table's cells are stored. A body is a list of segments, one under the other, and each segment is a file.

import { z } from 'zod';
import { fileId } from '../base/store';
import { conversion, converter } from '../values/conversion';

export type Cell = string | null;

export const size = z.number().int().nonnegative();

export const BLOCK_ROWS = 256;

/**
 * A file in regular form: one line per row, with `width` cells on each. With a `separator` it is the user's own file,
 * and has a header above its rows. Without, `BodyWriter` wrote it.
 */
const rowFile = z.object({
  file: fileId,
  /** Float64 byte offsets of every `BLOCK_ROWS`th row, then of the end. */
  index: fileId,
  rowCount: size,
  width: size,
  separator: z.string().optional(),
  escaped: z.boolean().optional(),
  /** The line of its first row, if that is not 2. */
  firstLine: size.optional(),
  /** A code page of one byte per character, if it is not UTF-8. */
  encoding: z.string().optional(),
});
export type RowFile = z.infer<typeof rowFile>;

/** How a segment fills one column: from a `column` of its file, or with the same `text` in every row, or else with NULL. */
const columnRule = z.object({
  column: size.optional(),
  text: z.string().optional(),
  /** Texts that mean NULL in this segment. */
  nulls: z.array(z.string()).optional(),
  conversion: conversion.optional(),
});
export type ColumnRule = z.infer<typeof columnRule>;

const segment = rowFile.extend({
  /** A rule for each column of the body. Without them, the body's columns are the file's. */
  columns: z.array(columnRule).optional(),
  /** For each origin that the file's rows name, its position among the table's. */
  origins: z.array(size).optional(),
});
export type Segment = z.infer<typeof segment>;

/** A body of one file as it is needs no list, and is stored as that file. */
export const body = z.union([
  rowFile,
  z.object({ id: fileId, rowCount: size, width: size, segments: z.array(segment) }),
]);
export type Body = z.infer<typeof body>;

/** The same for bodies with the same cells, and so the key of every cache. */
export const bodyId = (of: Body): string => ('id' in of ? of.id : of.file);

/** A body's segments, each with the number of its first row. */
export function segmentsOf(of: Body): (Segment & { firstRow: number })[] {
  let next = 0;
  return ('segments' in of ? of.segments : [of]).map((each) => {
    const firstRow = next;
    next += each.rowCount;
    return { ...each, firstRow };
  });
}

/** Decodes a row file's bytes. Unless it streams, Node 20 takes Windows-1252 for Latin-1. */
export function decoderOf({ encoding }: Pick<RowFile, 'encoding'>, fatal = false): (bytes: Uint8Array) => string {
  const decoder = new TextDecoder(encoding, { ignoreBOM: true, fatal });
  return (bytes) => decoder.decode(bytes, { stream: !!encoding });
}

/** What a rule makes of a cell of its column. */
export function cellChanger({ nulls = [], conversion: how }: ColumnRule): (cell: Cell) => Cell {
  const convert = converter(how);
  return (cell) => (cell === null || nulls.includes(cell) ? null : convert(cell));
}

/** What a rule takes from a row's cells. */
export function cellTaker(rule: ColumnRule): (cells: Cell[]) => Cell {
  const [{ column, text = null }, change] = [rule, cellChanger(rule)];
  return column === undefined ? () => text : (cells) => change(cells[column] ?? null);
}
