type Numbers = Int32Array | Float64Array | Uint8Array;

/** A typed array that is filled from its start, for when its length is not known ahead. */
export class Growing<T extends Numbers> {
  size = 0;
  items: T;

  constructor(private readonly Kind: new (length: number) => T) {
    this.items = new Kind(256);
  }

  /** Makes room for `more` items, and returns the array that has it. */
  reserve(more: number): T {
    if (this.size + more > this.items.length) {
      const larger = new this.Kind(Math.max(this.size + more, this.items.length * 2));
      larger.set(this.filled());
      this.items = larger;
    }
    return this.items;
  }

  /** The same, and counts them as filled. */
  extend(more: number): T {
    this.reserve(more);
    this.size += more;
    return this.items;
  }

  filled(): T {
    return this.items.subarray(0, this.size) as T;
  }
}

export function concatenated<T extends Numbers>(parts: [T, ...T[]] | T[]): T {
  const [first] = parts as [T];
  if (parts.length === 1) return first;
  const all = new (first.constructor as new (length: number) => T)(parts.reduce((sum, part) => sum + part.length, 0));
  let at = 0;
  for (const part of parts) {
    all.set(part, at);
    at += part.length;
  }
  return all;
}
