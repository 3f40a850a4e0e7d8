const inFull = new Intl.NumberFormat('en-US', { useGrouping: false, maximumSignificantDigits: 21 });

/** The shortest digits that give this double back, with no exponent. */
export function plainNumber(value: number): string {
  const text = String(value);
  return text.includes('e') ? inFull.format(value) : text;
}

/** Writes out a decimal that is stored as a whole number of its last place: 150 at a scale of 2 is `1.50`. */
export function scaledText(value: bigint, scale: number): string {
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}

/** The fewest digits that give the same 32-bit float. */
export function floatText(value: number): string {
  const digits = [6, 7, 8].find((n) => Math.fround(Number(value.toPrecision(n))) === value) ?? 9;
  return plainNumber(Number(value.toPrecision(digits)));
}
