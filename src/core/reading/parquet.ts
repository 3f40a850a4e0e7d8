import {
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import { compressors } from 'hyparquet-compressors';
import type { Format } from '../fields/formats';
import { checkpoint, type Job } from '../job';
import { checkFieldCount } from '../limits';
import { errorText, Refusal, toProblem } from '../problem';
import { aligned, type Files } from '../store';
import { BodyWriter, SYSTEM_COLUMNS } from '../tables/written-body';
import { noLines } from './account';
import type { Input } from './delimited';
import { nameColumns } from './header';
import { floatText, plainNumber } from './plain-number';
import type { Read } from './tabulate';

interface Column {
  declared: Format;
  text(value: never): string;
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
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}

const anyText = (value: unknown): string =>
  value instanceof Uint8Array
    ? new TextDecoder().decode(value)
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
  return { declared: 'text', text: element.type === 'FIXED_LEN_BYTE_ARRAY' ? binary : anyText };
}

async function writeRows(files: Files, { name, bytes }: Input, job: Job): Promise<Read> {
  const file = {
    byteLength: bytes.size,
    slice: async (start: number, end = bytes.size) => aligned(await bytes.read(start, end)),
  };
  const metadata: FileMetaData = await parquetMetadataAsync(file);
  const schema = parquetSchema(metadata).children;
  checkFieldCount(name, 1, schema.length);
  const columns = schema.map(columnOf);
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
    await parquetRead({
      file,
      metadata,
      compressors,
      parsers,
      utf8: false,
      rowStart,
      rowEnd: rowStart + Number(group.num_rows),
      onComplete,
    });
    await writer.flush();
  }
  if (writer.rowCount !== Number(metadata.num_rows))
    throw new Error(`Read ${writer.rowCount} of ${metadata.num_rows} rows.`);
  const names = nameColumns(schema.map(({ element }) => element.name));
  return {
    body: await writer.close(),
    fields: names.map((name, c) => ({ name, body: 0, column: c + SYSTEM_COLUMNS, declared: columns[c]?.declared })),
    findings: { kind: 'parquet', lines: { ...noLines(), rows: writer.rowCount }, notes: [] },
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
