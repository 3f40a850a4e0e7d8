import {
  type ColumnData,
  type FileMetaData,
  type ParquetReadOptions,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import { checkpoint, type Job } from '../base/job';
import { checkFieldCount } from '../base/limits';
import { errorText, Refusal, toProblem } from '../base/problem';
import { aligned, type Files } from '../base/store';
import { quoted } from '../base/words';
import { BodyWriter, SYSTEM_COLUMNS } from '../tables/written-body';
import type { Format } from '../values/formats';
import { floatText, plainNumber, scaledText } from '../values/plain-number';
import type { Input } from './delimited';
import { nameColumns } from './field-names';
import { noLines } from './file-info';
import type { Read } from './tabulate';

interface Column {
  declared: Format;
  text(value: never): string;
  /** Set for bytes with no declared meaning, which older writers also use for text. */
  mayBeText?: boolean;
}

function timestampText(ticks: bigint, perSecond: bigint): string {
  const fraction = ((ticks % perSecond) + perSecond) % perSecond;
  const whole = new Date(Number((ticks - fraction) / perSecond) * 1000).toISOString().slice(0, -5).replace('T', ' ');
  return fraction === 0n
    ? whole
    : `${whole}.${String(fraction + perSecond)
        .slice(1)
        .replace(/0+$/, '')}`;
}

/** The library's own parsers go through `Date`, which drops microseconds. */
const parsers = {
  timestampFromMilliseconds: (ticks: bigint) => timestampText(ticks, 1000n),
  timestampFromMicroseconds: (ticks: bigint) => timestampText(ticks, 1_000_000n),
  timestampFromNanoseconds: (ticks: bigint) => timestampText(ticks, 1_000_000_000n),
  dateFromDays: (days: number) => new Date(days * 86_400_000).toISOString().slice(0, -14),
};

const hex = (bytes: Uint8Array) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');

function decimalText(stored: number | bigint | Uint8Array, scale: number): string {
  const value =
    stored instanceof Uint8Array ? BigInt.asIntN(stored.length * 8, BigInt(`0x0${hex(stored)}`)) : BigInt(stored);
  return scaledText(value, scale);
}

function textIn(bytes: Uint8Array): string | undefined {
  const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes);
  return /[^\P{Cc}\t\r\n]|\ufffd/u.test(text) ? undefined : text;
}

const anyText = (value: unknown): string =>
  value instanceof Uint8Array
    ? (textIn(value) ?? hex(value))
    : typeof value === 'object'
      ? JSON.stringify(value, (_, part) =>
          typeof part === 'bigint' || part instanceof Uint8Array ? anyText(part) : part,
        )
      : String(value);

/** The library turns decimals into doubles, so their annotation is taken off and their stored integers are read. */
function takeDecimalScale(element: SchemaElement): number | undefined {
  const logical = element.logical_type?.type === 'DECIMAL' ? element.logical_type : undefined;
  if (!logical && element.converted_type !== 'DECIMAL') return undefined;
  element.converted_type = undefined;
  element.logical_type = undefined;
  return logical?.scale ?? element.scale ?? 0;
}

const isDecimal = ({ converted_type, logical_type }: SchemaElement) =>
  converted_type === 'DECIMAL' || logical_type?.type === 'DECIMAL';
const hasDecimal = ({ element, children }: SchemaTree): boolean => isDecimal(element) || children.some(hasDecimal);

function refuseMisread(file: string, schema: SchemaTree[]): void {
  const names = schema.map(({ element }) => element.name);
  const twice = names.find((name, at) => names.indexOf(name) < at);
  const nested = schema.find(({ children }) => children.some(hasDecimal))?.element.name;
  const refuse = (cause: string) => new Refusal('file', `${file} ${cause}`, { place: { file } });
  if (twice !== undefined)
    throw refuse(`has two columns called ${quoted(twice)}, which cannot be read apart. Export it with distinct names.`);
  if (nested !== undefined)
    throw refuse(
      `has decimals nested inside ${quoted(nested)}, which would be rounded. Export them as columns of their own.`,
    );
}

function columnOf({ element, children }: SchemaTree): Column {
  const annotation = `${element.converted_type} ${element.logical_type?.type}`;
  if (children.length > 0) return { declared: 'text', text: anyText };
  const scale = takeDecimalScale(element);
  if (scale !== undefined) return { declared: 'number-point', text: (value) => decimalText(value, scale) };
  if (element.type === 'INT96' || /DATE|TIMESTAMP/.test(annotation)) {
    return {
      declared: 'date-ymd',
      text: (value: string | number) => (typeof value === 'number' ? parsers.dateFromDays(value) : value),
    };
  }
  if (/TIME/.test(annotation)) {
    const perSecond =
      element.type === 'INT32' ? 1000n : /MICROS/.test(JSON.stringify(element)) ? 1_000_000n : 1_000_000_000n;
    return { declared: 'text', text: (value: bigint) => timestampText(BigInt(value), perSecond).slice(11) };
  }
  if (element.type === 'BOOLEAN') return { declared: 'number-point', text: (value) => (value ? '1' : '0') };
  if (element.type === 'FLOAT') return { declared: 'number-point', text: floatText };
  if (element.type === 'DOUBLE') return { declared: 'number-point', text: plainNumber };
  if (element.type === 'INT32' || element.type === 'INT64') return { declared: 'number-point', text: String };
  const binary = (value: unknown) => (value instanceof Uint8Array ? hex(value) : anyText(value));
  return {
    declared: 'text',
    text: binary,
    mayBeText: element.type === 'BYTE_ARRAY' && !/UTF8|STRING|JSON/.test(annotation),
  };
}

async function writeRows(files: Files, { name, bytes }: Input, job: Job): Promise<Read> {
  const file = {
    byteLength: bytes.size,
    slice: async (start: number, end = bytes.size) => aligned(await bytes.read(start, end)),
  };
  const metadata: FileMetaData = await parquetMetadataAsync(file);
  const schema = parquetSchema(metadata).children;
  checkFieldCount(name, 1, schema.length);
  refuseMisread(name, schema);
  const columns = schema.map(columnOf);
  const read = (part: Partial<ParquetReadOptions>) =>
    parquetRead({ file, metadata, compressors, parsers, utf8: false, ...part });
  for (const [at, column] of columns.entries()) {
    if (!column.mayBeText) continue;
    let isText = true;
    const onChunk = ({ columnData }: ColumnData) => {
      isText &&= Array.from(columnData as unknown[]).every(
        (value) => !(value instanceof Uint8Array) || textIn(value) !== undefined,
      );
    };
    await read({ columns: [schema[at]?.element.name as string], onChunk });
    if (isText) column.text = anyText;
  }
  const writer = new BodyWriter(files, columns.length);
  const onComplete = (rows: unknown[][]) => {
    for (const row of rows) {
      const cells = columns.map(({ text }, c) =>
        row[c] === null || row[c] === undefined ? null : text(row[c] as never),
      );
      writer.add(writer.rowCount + 1, 0, cells, true);
    }
  };
  for (const group of metadata.row_groups) {
    const rowStart = writer.rowCount;
    await checkpoint(job, `Reading ${name}`, rowStart / Number(metadata.num_rows));
    await read({ rowStart, rowEnd: rowStart + Number(group.num_rows), onComplete });
    await writer.flush();
  }
  if (writer.rowCount !== Number(metadata.num_rows))
    throw new Error(`Read ${writer.rowCount} of ${metadata.num_rows} rows.`);
  const names = nameColumns(schema.map(({ element }) => element.name));
  return {
    body: await writer.close(),
    fields: names.map((name, c) => ({ name, body: 0, column: c + SYSTEM_COLUMNS, declared: columns[c]?.declared })),
    info: { kind: 'parquet', lines: { ...noLines(), rows: writer.rowCount }, notes: [] },
  };
}

/** A Parquet file has no lines, so its rows are numbered from 1. */
export async function readParquet(files: Files, input: Input, job: Job): Promise<Read> {
  try {
    return await writeRows(files, input, job);
  } catch (error) {
    if (toProblem(error).code !== 'internal') throw error;
    const message = `${input.name} is damaged or cut short, and cannot be read as Parquet.`;
    throw new Refusal('file', message, { place: { file: input.name }, detail: errorText(error) });
  }
}
