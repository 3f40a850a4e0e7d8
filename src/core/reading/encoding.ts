import { Refusal } from '../problem';
import { type Bytes, chunks, joinBytes } from '../store';
import { quoted } from '../words';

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

/**
 * The detector's names for those that it may choose, with their labels. Baltic and Vietnamese are left to the user:
 * among a few accents the detector takes Western European text for them.
 */
const DETECTED: Record<string, string> = {
  ascii: 'utf-8',
  'utf-8': 'utf-8',
  'utf-8-sig': 'utf-8',
  'utf-16': 'utf-16le',
  'utf-16-le': 'utf-16le',
  'utf-16-be': 'utf-16be',
  ...Object.fromEntries([1250, 1251, 1252, 1253, 1254, 1255, 1256, 874].map((n) => [`cp${n}`, `windows-${n}`])),
  cp932: 'shift_jis',
  gb18030: 'gb18030',
  big5hkscs: 'big5',
  cp949: 'euc-kr',
};

const EVIDENCE_BYTES = 1 << 20;

/** The lines that are not plain ASCII. The others say nothing of an encoding, and would drown those that do. */
async function evidenceOf(bytes: Bytes): Promise<Uint8Array> {
  const head = await bytes.read(0, Math.min(bytes.size, EVIDENCE_BYTES));
  // UTF-16 and binary files have no lines of bytes.
  if (head.includes(0)) return head;
  const kept: number[] = [];
  let rest: Uint8Array = new Uint8Array();
  for await (const part of chunks(bytes)) {
    const chunk = rest.length ? joinBytes([rest, part]) : part;
    let start = 0;
    for (let at = 0, telling = false; at < chunk.length && kept.length < EVIDENCE_BYTES / 16; at++) {
      const byte = chunk[at] as number;
      telling ||= byte > 127;
      if (byte !== 10 && byte !== 13) continue;
      if (telling) for (let i = start; i <= at; i++) kept.push(chunk[i] as number);
      start = at + 1;
      telling = false;
    }
    rest = chunk.subarray(start);
    if (kept.length >= EVIDENCE_BYTES / 16 || rest.length > EVIDENCE_BYTES) break;
  }
  const last = kept.length < EVIDENCE_BYTES / 16 && rest.some((byte) => byte > 127) ? rest : new Uint8Array();
  return kept.length + last.length ? joinBytes([Uint8Array.from(kept), last]) : head;
}

/** A wrong guess of UTF-8 or UTF-16 cannot pass, since decoding is strict. A code page is a guess, so it comes with a note. */
export async function detectEncoding(name: string, bytes: Bytes): Promise<{ encoding: string; notes: string[] }> {
  const [{ chardet }, evidence] = await Promise.all([import('jschardet'), evidenceOf(bytes)]);
  const options = { maxBytes: EVIDENCE_BYTES, includeEncodings: Object.keys(DETECTED), compatNames: false };
  const ranked = chardet.detectAll(evidence, { ...options, ignoreThreshold: true });
  // On a few accents the Latin code pages score nearly alike, and the Western one is by far the commonest.
  const western = ranked.find(
    (found) => found.encoding === 'cp1252' && found.confidence > (ranked[0]?.confidence ?? 0) - 0.0065,
  );
  const encoding = (western ?? ranked[0])?.encoding;
  const label = encoding === 'utf-16' && evidence[0] === 0xfe ? 'utf-16be' : DETECTED[encoding ?? ''];
  const example =
    label &&
    !label.startsWith('utf') &&
    /[^\s,;|"]*[^\0-\x7f][^\s,;|"]*/.exec(new TextDecoder(label).decode(evidence, { stream: true }));
  if (label)
    return {
      encoding: label,
      notes: example
        ? [`The file does not say how it is encoded. It was read as ${label}, which gives ${quoted(example[0])}.`]
        : [],
    };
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
