import { joinArrays, type Numbers } from '../../base/arrays';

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
  return parts.length === 1 ? first : joinArrays(first.constructor as new (length: number) => T, parts);
}
