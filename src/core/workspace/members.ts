import type { Account } from '../reading/account';
import { list, looseName } from '../words';

export const stem = (file: string): string =>
  file
    .replace(/(?<=.)\.gz$/i, '')
    .replace(/(?<=.)\.\w{1,8}$/, '')
    .trim() || 'Dataset';

/** Earlier members that no new file takes after, by the same name, then by the same name but for the digits. */
function absentMembers(before: string[], now: string[]): string[] {
  let [earlier, later] = [before, now];
  const shapes = [
    (name: string) => looseName(stem(name)),
    ...[/20\d\d\D?\d\d?(?:\D?\d\d)?(?!\d)|(?<![\p{L}\d])\d\d?\D20\d\d(?!\D?\d)/gu, /\d+/g].map(
      (digits) => (name: string) => looseName(stem(name)).replace(digits, ''),
    ),
  ];
  for (const shape of shapes) {
    earlier = earlier.filter((name) => {
      const at = later.findIndex((other) => shape(other) === shape(name));
      later = later.filter((_, i) => i !== at);
      return at < 0;
    });
  }
  return earlier.length > later.length ? earlier : [];
}

/** How a dataset's new files stand to its last ones. */
export const compareMembers = (before: Account[], now: Account[]) => ({
  unchangedFiles: now.filter(({ sha256 }) => before.some((old) => old.sha256 === sha256)).map(({ name }) => name),
  absentFiles:
    before.length > 1
      ? absentMembers(
          before.map(({ name }) => name),
          now.map(({ name }) => name),
        )
      : [],
});

export const memberWarnings = ({ unchangedFiles, absentFiles }: ReturnType<typeof compareMembers>): string[] => [
  ...(unchangedFiles.length ? [`Byte for byte the same as before: ${list(unchangedFiles)}.`] : []),
  ...(absentFiles.length ? [`No new file for ${list(absentFiles)}.`] : []),
];
