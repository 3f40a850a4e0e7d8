import type { Job } from '../job';
import { checkSize, LIMITS } from '../limits';
import { Refusal } from '../problem';
import type { FileId, Files } from '../store';
import type { Table } from '../tables/table';
import type { Account } from './account';
import { type Input, readDelimited } from './delimited';
import { unpack } from './gzip';
import type { Reading } from './settings';
import type { Read } from './tabulate';

/** A file that a user has handed over. */
export interface Upload {
  name: string;
  file: FileId;
}

/** Contents outrank the extension: ERP systems save text as `.xls`, and people rename workbooks to `.csv`. */
async function readContent(files: Files, input: Input, settings: Reading, job: Job, packed = false): Promise<Read> {
  const { name, bytes } = input;
  const refuse = (cause: string) => new Refusal('file', `${name} ${cause}`, { place: { file: name } });
  if (bytes.size === 0) throw refuse('is empty: it has no header and no rows.');
  checkSize(name, bytes.size, LIMITS.fileBytes);
  const magic = String.fromCharCode(...(await bytes.read(0, Math.min(64, bytes.size))));
  const extension = /\.(\w+)(?:\.gz)?$/i.exec(name)?.[1]?.toLowerCase() ?? '';
  if (magic.startsWith('\x1f\x8b') && !packed)
    return readContent(files, await unpack(files, input, job), settings, job, true);
  if (magic.startsWith('%PDF-')) throw refuse('is a PDF, not a table. Export the data as CSV or Excel.');
  if (extension === 'parquet' || magic.startsWith('PAR1\x15'))
    return (await import('./parquet')).readParquet(files, input, job);
  const markup = extension === 'xls' && /^(?:\xef\xbb\xbf)?\s*</.test(magic);
  if (markup || extension === 'xlsx' || magic.startsWith('PK\x03\x04') || magic.startsWith('\xd0\xcf\x11\xe0')) {
    if (!markup && !/^(?:PK|\xd0\xcf)/.test(magic))
      throw refuse('is damaged, or is not an Excel workbook. If it is text, name it .csv.');
    return (await import('./workbook')).readWorkbook(files, input, settings, job);
  }
  return readDelimited(files, input, settings, job);
}

/** One file as a table, with the account of how it was read. Needs no engine. */
export async function readFile(
  files: Files,
  { name, file }: Upload,
  settings: Reading,
  job: Job,
): Promise<{ table: Table; account: Account }> {
  const bytes = await files.open(file);
  const hashing = files.sha256(file);
  hashing.catch(() => {});
  const { body, fields, findings } = await readContent(files, { name, file, bytes }, settings, job);
  if (body.rowCount > LIMITS.rows) throw new Refusal('limit', `${name} has over 2 billion rows, which is the limit.`);
  const separator = findings.separator?.replace(/(?<=.) $/, '') ?? ',';
  return {
    table: { bodies: [body], fields, rowCount: body.rowCount, origins: [name], separator },
    account: { name, file, size: bytes.size, sha256: await hashing, ...findings },
  };
}
