// Formats counts, lists and users' text for messages, and compares names loosely.

const grouped = new Intl.NumberFormat('en-US');

export const count = (n: number): string => grouped.format(n);

export const plural = (n: number, one: string, many = `${one}s`): string => `${count(n)} ${n === 1 ? one : many}`;

/** Formats a user's text for a message: in quotes, on one line, and cut to 60 characters. */
export function quoted(text: string): string {
  const line = text.replace(/\p{Cc}/gu, ' ');
  return `“${line.length > 60 ? `${line.slice(0, 59)}…` : line}”`;
}

export function list(items: readonly (string | number)[], most = 8, total = items.length): string {
  const shown = items.slice(0, most).map(String);
  if (total > shown.length) shown.push(`${count(total - shown.length)} more`);
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function bytesText(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  const value = bytes / 1000 ** power;
  return `${power > 0 && value < 10 ? Number(value.toFixed(1)) : Math.round(value)} ${['B', 'kB', 'MB', 'GB'][power]}`;
}

/** Returns `name` if it is not taken, or else `name` with the lowest free number after it, from 2. */
export function freeName(name: string, taken: (candidate: string) => boolean, joint = ' '): string {
  let candidate = name;
  for (let n = 2; taken(candidate); n++) candidate = `${name}${joint}${n}`;
  return candidate;
}

/** Names that differ only by letter case, outer spaces or Unicode form have the same loose name. */
export const looseName = (name: string): string => name.trim().normalize('NFC').toLowerCase();

/** The share of rows that match. It is rounded down, so that it says 100% only when nothing is missing. */
export const matchPercent = (checked: number, missing: number): number =>
  Math.floor(((checked - missing) / (checked || 1)) * 1000) / 10;
export const matchShare = (checked: number, missing: number): string =>
  `${matchPercent(checked, missing)}% of ${plural(checked, 'row')} match`;

/** Finds `name` among `names`: an exact match, or else the only one with the same `looseName`. */
export function findName(names: readonly string[], name: string): string | undefined {
  if (names.includes(name)) return name;
  const loose = looseName(name);
  const near = names.filter((candidate) => looseName(candidate) === loose);
  return near.length === 1 ? near[0] : undefined;
}
