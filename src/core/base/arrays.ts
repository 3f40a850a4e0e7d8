export type Numbers = Int32Array | Float64Array | Uint8Array;

/** A new array with all the parts, one after the other. */
export function joinArrays<T extends Numbers>(Kind: new (length: number) => T, parts: Numbers[]): T {
  const all = new Kind(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}
