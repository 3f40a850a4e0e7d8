// The driver turns decimals and money into doubles, and has no setting against that. So its reader of values is wrapped.
// That reader is not public, which is why the driver's version is pinned.
import parser from 'tedious/lib/value-parser.js';
import { scaledText } from '../../core/values/plain-number';

/** A length, a sign that is 1 for positive, and the digits as a little-endian integer. */
function decimalIn(bytes: Buffer, scale: number): string {
  const size = BigInt(`0x${Buffer.from(bytes.subarray(2)).reverse().toString('hex')}`);
  return scaledText(bytes[1] ? size : -size, scale);
}

/** Ten-thousandths in one word or two, the high one first. A column that may be NULL has a length before them. */
function moneyIn(bytes: Buffer): string {
  const words = bytes.subarray(bytes.length % 4);
  const first = BigInt(words.readInt32LE(0));
  return scaledText(words.length === 4 ? first : (first << 32n) + BigInt(words.readUInt32LE(4)), 4);
}

export function keepDecimalsExact(): void {
  const { readValue } = parser;
  const exactly: typeof readValue = (buffer, offset, metadata, options) => {
    const read = readValue(buffer, offset, metadata, options);
    const { name } = metadata.type;
    if (typeof read.value !== 'number' || !/^(?:Numeric|Decimal)|Money/.test(name)) return read;
    const bytes = buffer.subarray(offset, read.offset);
    return {
      value: name.includes('Money') ? moneyIn(bytes) : decimalIn(bytes, metadata.scale ?? 0),
      offset: read.offset,
    };
  };
  Object.assign(parser, { readValue: exactly });
}
