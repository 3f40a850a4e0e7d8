/** The same numbers from 0 to 1 for the same seed (xorshift). */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** One point in each of `count` equal parts of a span, so that no stretch is passed over. */
export function pointsWithin(span, count, seed) {
  const random = seeded(seed);
  return Array.from({ length: count }, (_, at) => ((at + random()) / count) * span);
}
