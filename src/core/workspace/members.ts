import type { Account } from '../reading/account';
import { absentMembers } from '../reading/file-names';
import { list } from '../words';
import type { Load, Version } from './manifest';

/** How the files of a load stand to the dataset's last ones, and to each other. */
export function compareMembers(before: Version | undefined, now: Account[], { join, uploads }: Load) {
  const [earlier, fresh] = [before?.files ?? [], now.slice(-uploads.length)];
  const names = (files: Account[]) => files.map(({ name }) => name);
  const expected = join ? (before?.absent ?? []) : earlier.length > 1 ? names(earlier) : [];
  const isReplacement = ({ name }: Account) => !!join && names(earlier).includes(name);
  const copies = now.flatMap((file) => {
    const first = now.find(({ sha256 }) => sha256 === file.sha256);
    return first && first !== file && file.lines.rows > 0 ? { file: file.name, of: first.name } : [];
  });
  return {
    unchangedFiles: names(fresh.filter(({ sha256 }) => earlier.some((old) => old.sha256 === sha256))),
    absentFiles: absentMembers(expected, names(fresh.filter((file) => !isReplacement(file)))),
    copies,
  };
}
export type Members = ReturnType<typeof compareMembers>;

export const memberWarnings = ({ unchangedFiles, absentFiles, copies }: Members): string[] => [
  ...copies.map(({ file, of }) => `${file} is byte for byte the same as ${of}, so those rows count twice.`),
  ...(unchangedFiles.length ? [`Byte for byte the same as before: ${list(unchangedFiles)}.`] : []),
  ...(absentFiles.length ? [`No new file for ${list(absentFiles)}.`] : []),
];
