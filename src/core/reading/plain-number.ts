const inFull = new Intl.NumberFormat('en-US', { useGrouping: false, maximumSignificantDigits: 21 });

/** The shortest digits that give this double back, with no exponent. */
export function plainNumber(value: number): string {
  const text = String(value);
  return text.includes('e') ? inFull.format(value) : text;
}
