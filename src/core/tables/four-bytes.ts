// Tests on four bytes at once. Each returns the top bit of every byte that passes, and no other bit.
const [LOW, TOP] = [0x7f7f7f7f, 0x80808080 | 0];

export const fourOf = (byte: number): number => Math.imul(byte, 0x01010101);

export const equalBytes = (word: number, four: number): number =>
  ~((((word ^ four) & LOW) + LOW) | (word ^ four)) & TOP;

/** Control characters and double quotes. */
export const specialBytes = (word: number): number =>
  (~(((word & LOW) + 0x60606060) | word) & TOP) | equalBytes(word, 0x22222222);

export const countBytes = (passed: number): number => Math.imul(passed >>> 7, 0x01010101) >>> 24;
