import { Refusal } from './problem';
import { bytesText, count } from './words';

export const LIMITS = {
  /** A text or Parquet file, and what a `.gz` or `.zip` unpacks to. */
  fileBytes: 20e9,
  workbookBytes: 200e6,
  /** A workbook's cells are held in memory while it is read. */
  workbookUnpackedBytes: 500e6,
  zipFiles: 1000,
  fields: 2000,
  cellCharacters: 1_000_000,
  rowCharacters: 4_000_000,
  /** Row numbers are 32-bit. */
  rows: 2_000_000_000,
};

export function checkSize(file: string, bytes: number, limit: number, verb = 'is'): void {
  if (bytes <= limit) return;
  throw new Refusal('limit', `${file} ${verb} more than ${bytesText(limit)}, the limit for this kind of file.`, {
    place: { file },
  });
}

export function checkFieldCount(file: string, line: number, fields: number): void {
  if (fields <= LIMITS.fields) return;
  const message = `${file}, line ${line}, has ${count(fields)} fields. The limit is ${count(LIMITS.fields)}.`;
  throw new Refusal('limit', message, { place: { file, line } });
}
