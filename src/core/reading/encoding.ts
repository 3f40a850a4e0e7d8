import { Refusal } from '../problem';
import type { Bytes } from '../store';

/** What Unicode-aware programs and Windows write. Each is also a `TextDecoder` label. */
export const ENCODINGS = [
  'utf-8',
  'utf-16le',
  'utf-16be',
  'windows-1252',
  'windows-1250',
  'windows-1251',
  'windows-1253',
  'windows-1254',
  'windows-1255',
  'windows-1256',
  'windows-1257',
  'windows-1258',
  'windows-874',
  'shift_jis',
  'gb18030',
  'big5',
  'euc-kr',
];

/** The detector's own names for them, and the label for each name that it answers with. */
const DETECTED: Record<string, string> = {
  ascii: 'utf-8',
  'utf-8': 'utf-8',
  'utf-8-sig': 'utf-8',
  'utf-16': 'utf-16le',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  ...Object.fromEntries(
    [1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 1258, 874].map((n) => [`cp${n}`, `windows-${n}`]),
  ),
  cp932: 'shift_jis',
  gb18030: 'gb18030',
  big5hkscs: 'big5',
  cp949: 'euc-kr',
};

/** The detector needs its input in one piece. Past this, a wrong guess still cannot pass: decoding is strict. */
const EVIDENCE_BYTES = 256 << 20;

export async function detectEncoding(name: string, bytes: Bytes): Promise<string> {
  const [{ chardet }, evidence] = await Promise.all([
    import('jschardet'),
    bytes.read(0, Math.min(bytes.size, EVIDENCE_BYTES)),
  ]);
  const options = { maxBytes: evidence.length, includeEncodings: Object.keys(DETECTED), compatNames: false };
  const { encoding } = chardet.detect(evidence, options);
  const label = encoding === 'utf-16' && evidence[0] === 0xfe ? 'utf-16be' : DETECTED[encoding ?? ''];
  if (label) return label;
  const message = `${name} is a binary file, not text. Tieout reads CSV and other delimited text, Excel workbooks and Parquet. If it is text, choose its encoding.`;
  throw new Refusal('file', message, { place: { file: name } });
}

/** A decoder that throws on bytes that are not text in its encoding. */
export function strictDecoder(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new Refusal('settings', `“${encoding}” is not an encoding. Try utf-8, utf-16le or windows-1252.`);
  }
}
