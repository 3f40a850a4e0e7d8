import type { Job } from '../base/job';
import { checkSize, LIMITS } from '../base/limits';
import { Refusal } from '../base/problem';
import type { FileId, Files } from '../base/store';
import type { PassCache } from '../tables/scan/pass-cache';
import type { Table } from '../tables/table';
import { type Input, type Opened, openDelimited } from './delimited';
import type { FileInfo } from './file-info';
import { unpack } from './gzip';
import { notATable, refuseIfNoTable } from './not-a-table';
import type { Plain } from './plain';
import type { ReadOptions } from './settings';
import type { Read } from './tabulate';

/** A file that a user has handed over. */
export interface Upload {
  name: string;
  file: FileId;
}

/** Contents outrank the extension: ERP systems save text as `.xls`, and people rename workbooks to `.csv`. */
async function openContent(
  files: Files,
  input: Input,
  settings: ReadOptions,
  job: Job,
  packed = false,
): Promise<Opened & { file?: FileId }> {
  const { name, bytes } = input;
  const refuse = (cause: string) => new Refusal('file', `${name} ${cause}`, { place: { file: name } });
  if (bytes.size === 0) throw refuse('is empty: it has no header and no rows.');
  const magic = String.fromCharCode(...(await bytes.read(0, Math.min(64, bytes.size))));
  const extension = /\.(\w+)(?:\.gz)?$/i.exec(name)?.[1]?.toLowerCase() ?? '';
  if (magic.startsWith('\x1f\x8b') && !packed) {
    const inner = await unpack(files, input, job);
    return { ...(await openContent(files, { ...input, ...inner }, settings, job, true)), file: inner.file };
  }
  if (magic.startsWith('%PDF-')) throw notATable(name, 'a PDF');
  if (extension === 'parquet' || magic.startsWith('PAR1\x15'))
    return { read: async (job) => (await import('./parquet')).readParquet(files, input, job) };
  const isMarkup = extension === 'xls' && /^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*</.test(magic);
  if (isMarkup || magic.startsWith('PK\x03\x04') || magic.startsWith('\xd0\xcf\x11\xe0'))
    return {
      read: async (job) => (await import('./workbook')).readWorkbook(files, input, settings, job),
    };
  if (extension === 'xlsx') {
    refuseIfNoTable(name, magic);
    throw refuse('is damaged, or is not an Excel workbook. If it is text, name it .csv.');
  }
  const { plain, read } = await openDelimited(files, input, settings);
  const withMark = (own: Read) => ({
    ...own,
    isPlainUtf8: own.info.encoding === 'utf-8' && !magic.startsWith('\xef\xbb\xbf'),
  });
  return { plain, read: async (job) => withMark(await read(job)) };
}

export interface OpenFile {
  /** The file that is read, which for a packed one is not the upload. */
  file: FileId;
  plain?: Plain;
  /** The file as a table, with what is known of how it was read. Its digest is left to the caller. */
  read(job: Job): Promise<{ table: Table; info: Omit<FileInfo, 'sha256'> }>;
}

/** Looks at the start of a file. Needs no engine. See `Input` for `everyLine`. */
export async function openFile(
  { files, passes }: { files: Files; passes: PassCache },
  { name, file }: Upload,
  settings: ReadOptions,
  job: Job,
  everyLine = false,
): Promise<OpenFile> {
  const bytes = await files.open(file);
  checkSize(name, bytes.size, LIMITS.fileBytes);
  const opened = await openContent(files, { name, file, bytes, passes, everyLine }, settings, job);
  return {
    file: opened.file ?? file,
    plain: opened.plain,
    async read(job) {
      const { body, fields, info, origins = [name], isPlainUtf8 } = await opened.read(job);
      if (body.rowCount > LIMITS.rows)
        throw new Refusal('limit', `${name} has over 2 billion rows, which is the limit.`);
      const separator = info.separator?.replace(/(?<=.) $/, '') ?? ',';
      return {
        table: {
          bodies: [body],
          fields,
          rowCount: body.rowCount,
          origins,
          separator,
          plainUtf8: isPlainUtf8 || undefined,
        },
        info: { name, file, size: bytes.size, ...info },
      };
    },
  };
}
