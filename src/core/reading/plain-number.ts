const inFull = new Intl.NumberFormat('en-US', { useGrouping: false, maximumSignificantDigits: 21 });

/** The shortest digits that give this double back, with no exponent. */
export function plainNumber(value: number): string {
  const text = String(value);
  return text.includes('e') ? inFull.format(value) : text;
}

/** The fewest digits that give the same 32-bit float. */
export function floatText(value: number): string {
  const digits = [6, 7, 8].find((n) => Math.fround(Number(value.toPrecision(n))) === value) ?? 9;
  return plainNumber(Number(value.toPrecision(digits)));
}
