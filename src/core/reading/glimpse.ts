// Some rows from all over a plain file, before any pass has counted its lines. They may only be used for guessing, since
// nothing has shown yet that the file is regular.
import Papa from 'papaparse';
import type { Bytes } from '../base/store';
import { decoderOf } from '../tables/body';
import type { NewFile } from '../tables/scan/line-check';

const RUNS = 16;
const RUN_BYTES = 3 << 10;

/** `run` is how many rows are neighbours in the file. `rowCount` is an estimate, unless `rows` are all of them. */
export async function glimpse(
  bytes: Bytes,
  file: NewFile,
): Promise<{ rows: string[][]; run: number; rowCount: number }> {
  const [size, length] = [bytes.size - file.start, Math.max(RUN_BYTES, file.header.length * 16)];
  const runs = size > length * RUNS ? RUNS : 1;
  const linesAt = async (run: number) => {
    const from = file.start + Math.floor((size * run) / runs);
    const read = await bytes.read(from, runs === 1 ? bytes.size : from + length);
    return runs === 1 ? read : read.subarray(read.indexOf(10) + 1, read.lastIndexOf(10) + 1);
  };
  const parts = await Promise.all(Array.from({ length: runs }, (_, run) => linesAt(run)));
  const text = parts.map(decoderOf(file)).join('');
  const rows = Papa.parse<string[]>(text, { delimiter: file.separator, skipEmptyLines: true }).data;
  const share = parts.reduce((sum, part) => sum + part.length, 0) / size;
  return { rows, run: Math.ceil(rows.length / runs), rowCount: Math.round(rows.length / share) || 0 };
}
