// Detects an SQL comment that would swallow the rest of a formula or query when YAML joins its lines.

import type { Scalar } from 'yaml';

export const FOLDED_COMMENT =
  'YAML joins these lines into one, so the comment after -- would swallow the rest. Start the value with | on a line of its own.';

/** Whether a value of several lines has an SQL comment that YAML has run into the line after it. */
export function hasFoldedComment({ value, range }: Scalar, file: string): boolean {
  const lines = file.slice(range?.[0], range?.[1]).trimEnd().split('\n').slice(0, -1);
  return lines.some((line) => {
    const at = line.replace(/'[^']*'/g, (text) => ' '.repeat(text.length)).indexOf('--');
    return at >= 0 && !String(value).includes(`${line.slice(at).replace(/\r$/, '')}\n`);
  });
}
