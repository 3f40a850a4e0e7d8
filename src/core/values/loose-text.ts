// Texts without the small differences that people make. Causes, suggestions and the hash of a key all start from these.
import { FOLDS, foldedText } from './folds';

const BYTE_OF = new Map(
  Array.from(
    new TextDecoder('windows-1252').decode(
      Uint8Array.from({ length: 256 }, (_, byte) => byte),
      { stream: true },
    ),
    (character, byte) => [character, byte],
  ),
);

/** Undoes UTF-8 read as Windows-1252 or Latin-1, once or twice over. */
export function repairEncoding(text: string): string {
  if (!/[\xc2-\xf4][^\0-\x7f]/.test(text)) return text;
  const bytes = Array.from(text, (character) => BYTE_OF.get(character) ?? character.charCodeAt(0));
  const repaired = new TextDecoder().decode(Uint8Array.from(bytes));
  return repaired.includes('\ufffd') || bytes.some((byte) => byte > 255) ? text : repairEncoding(repaired.normalize());
}

export const withoutPunctuation = (text: string): string => text.replace(/[\p{P}`´]|(?<=\S) (?=\S)/gu, '');

export const isAscii = (text: string): boolean => !/[^ -~]/.test(text);

/** The text in lower case, with any wrong encoding repaired, and without accents or stray spaces. */
export const plainText = (text: string): string =>
  isAscii(text) ? text.toLowerCase() : foldedText(repairEncoding(text), ['inner-spaces', 'spaces', 'accents', 'case']);

/**
 * The text without case, accents, spaces, punctuation and leading zeros. Texts that differ only in those have the same
 * skeleton.
 */
export function skeleton(text: string): string {
  if (/^[A-Za-z1-9][\w .,'-]*$/.test(text)) return text.toLowerCase().replace(/[ .,'_-]/g, '');
  return FOLDS['leading-zeros'].text(withoutPunctuation(plainText(text)).replaceAll(' ', ''));
}
