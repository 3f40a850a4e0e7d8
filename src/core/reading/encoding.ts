import { Refusal } from '../base/problem';
import { type Bytes, chunks, joinBytes } from '../base/store';
import { list, quoted } from '../base/words';
import type { FileDoubt } from './doubts';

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

const WESTERN = 'windows-1252';
const EVIDENCE_BYTES = 1 << 20;

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

function isAscii(bytes: Uint8Array): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let [bits, at] = [0, 0];
  for (; at + 4 <= bytes.length; at += 4) bits |= view.getInt32(at);
  return (bits & 0x80808080) === 0 && bytes.subarray(at).every((byte) => byte < 128);
}

/** A sample of the lines that are not plain ASCII. The others say nothing of the encoding, and would dilute it. */
async function evidenceOf(bytes: Bytes): Promise<Uint8Array> {
  const head = await bytes.read(0, Math.min(bytes.size, EVIDENCE_BYTES));
  // Zero bytes mean UTF-16 or a binary file, which cannot be split into lines byte by byte.
  if (head.includes(0)) return head;
  const kept: number[] = [];
  let rest: Uint8Array = new Uint8Array();
  for await (const part of chunks(bytes)) {
    const chunk = rest.length ? joinBytes([rest, part]) : part;
    if (isAscii(chunk)) {
      rest = chunk.subarray(Math.max(chunk.lastIndexOf(10) + 1, chunk.length - 1000));
      continue;
    }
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
  return kept.length + last.length ? joinBytes([Uint8Array.from(kept), last]) : head.subarray(0, 4096);
}

export interface Encoding {
  encoding: string;
  notes: string[];
  /** Set where other code pages score nearly as well, and give other letters. */
  doubt?: FileDoubt;
}

const MOST_RIVALS = 2;
const WORDS = /[^\s,;|"]*[^\0-\x7f][^\s,;|"]*/g;

/** A word that two encodings read differently, as each reads it. */
function differingWord(evidence: Uint8Array, encodings: string[]): string[] | undefined {
  const [first = [], ...others] = encodings.map(
    (label) => new TextDecoder(label).decode(evidence, { stream: true }).match(WORDS) ?? [],
  );
  const at = first.findIndex((word, place) => others.every((words) => words[place] !== word));
  return at < 0 ? undefined : [first, ...others].map((words) => words[at] ?? '');
}

/**
 * Decides a file's encoding. Detected UTF-8 or UTF-16 overrides a code page that was `chosen`, perhaps for an earlier
 * file: decoding is strict, so a wrong guess of those would fail. A detected code page is only a guess, and comes with
 * a note or a doubt.
 */
export async function encodingOf(name: string, bytes: Bytes, chosen?: string): Promise<Encoding> {
  if (chosen?.startsWith('utf')) return { encoding: chosen, notes: [] };
  const evidence = await evidenceOf(bytes);
  // The detector takes a sixth of a second to start, and has nothing to decide here.
  if (!chosen && !evidence.includes(0) && isUtf8(evidence)) return { encoding: 'utf-8', notes: [] };
  const { chardet } = await import('jschardet');
  const options = { maxBytes: EVIDENCE_BYTES, includeEncodings: Object.keys(DETECTED), compatNames: false };
  const ranked = chardet
    .detectAll(evidence, { ...options, ignoreThreshold: true })
    .flatMap(({ encoding, confidence }) => {
      const label = encoding === 'utf-16' && evidence[0] === 0xfe ? 'utf-16be' : DETECTED[encoding ?? ''];
      return label ? { label, confidence, isAscii: encoding === 'ascii' } : [];
    });
  const [best] = ranked;
  if (best?.label.startsWith('utf') && !(chosen && best.isAscii))
    return {
      encoding: best.label,
      notes: chosen ? [`The file is valid ${best.label}, so it was not read as ${chosen}.`] : [],
    };
  if (chosen) return { encoding: chosen, notes: [] };
  if (!best) {
    const message = `${name} is a binary file, not text. Tieout reads CSV and other delimited text, Excel workbooks and Parquet. If it is text, choose its encoding.`;
    throw new Refusal('file', message, { place: { file: name } });
  }

  // On a few accents the code pages score nearly alike, and the Western one is by far the commonest.
  const within = (share: number, points: number) =>
    ranked
      .filter(({ confidence }) => confidence > Math.min(best.confidence * share, best.confidence - points))
      .map(({ label }) => label);
  const encoding = within(0.7, 0.0065).find((label) => label === WESTERN) ?? best.label;
  const rivals = within(0.5, 0.0075)
    .filter((label) => label !== encoding && /^\P{Co}+$/u.test(differingWord(evidence, [encoding, label])?.[1] ?? ''))
    .sort((a, b) => Number(b === WESTERN) - Number(a === WESTERN))
    .slice(0, MOST_RIVALS);
  const [word = '', ...others] =
    differingWord(evidence, [encoding, ...rivals]) ?? differingWord(evidence, [encoding]) ?? [];
  const guess = `The file does not say how it is encoded. It was read as ${encoding}, which gives ${quoted(word)}`;
  if (others.length === 0) return { encoding, notes: word ? [`${guess}.`] : [] };
  const choices = [encoding, ...rivals].map((label, at) => ({
    label: `${quoted([word, ...others][at] ?? '')} (${label})`,
    read: { encoding: label },
  }));
  return {
    encoding,
    notes: [],
    doubt: {
      text: `${guess}, but that could be ${list([...new Set(others)].map(quoted)).replace(' and ', ' or ')}.`,
      choices,
    },
  };
}

/** A decoder that throws on bytes that are not text in its encoding. */
export function strictDecoder(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw new Refusal('settings', `“${encoding}” is not an encoding. Try utf-8, utf-16le or windows-1252.`);
  }
}
