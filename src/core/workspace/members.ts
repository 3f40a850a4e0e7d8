import { list, plural } from '../base/words';
import { type FileInfo, hasGrandTotal } from '../reading/file-info';
import { absentMembers, extendsName } from '../reading/file-names';
import type { Load, Version } from './manifest';

/** Compares the files of a load with the dataset's previous files, and with each other. */
export function compareMembers(before: Version | undefined, now: FileInfo[], { join, uploads }: Load) {
  const [earlier, fresh] = [before?.files ?? [], now.slice(-uploads.length)];
  const names = (files: FileInfo[]) => files.map(({ name }) => name);
  const expected = join ? (before?.absent ?? []) : earlier.length > 1 ? names(earlier) : [];
  const isReplacement = ({ name }: FileInfo) => !!join && names(earlier).includes(name);
  const copies = now.flatMap((file) => {
    const first = now.find(({ sha256 }) => sha256 === file.sha256);
    return first && first !== file && file.lines.rows > 0 ? { file: file.name, of: first.name } : [];
  });
  const arrived = names(fresh.filter((file) => !isReplacement(file)));
  const absent = absentMembers(expected, arrived);
  return {
    unchangedFiles: names(fresh.filter(({ sha256 }) => earlier.some((old) => old.sha256 === sha256))),
    absentFiles: absent.isSure ? absent.names : [],
    /** How many files are absent, where their names do not tell which. */
    fewerFiles: absent.isSure ? 0 : expected.length - arrived.length,
    emptyFiles: now.length > 1 ? names(now.filter(({ lines }) => lines.rows === 0)) : [],
    copies,
    corrections: (join ? fresh : []).flatMap(({ name }) => {
      const of = names(now.slice(0, -uploads.length)).find((other) => extendsName(name, other));
      return of ? { file: name, of } : [];
    }),
  };
}

/**
 * Sets `lacksTotal` on a file that has no grand total although the previous files all had one. Such a file has probably
 * lost its end, which is the commonest way to lose rows.
 */
export const withLostTotals = (before: Version | undefined, now: FileInfo[]): FileInfo[] =>
  now.map((file) => {
    const same = before?.files.find(({ sha256 }) => sha256 === file.sha256);
    const isLost = same ? same.lacksTotal : before?.files.length && before.files.every(hasGrandTotal);
    return isLost && !hasGrandTotal(file) && !file.doubts ? { ...file, lacksTotal: true } : file;
  });

export type Members = ReturnType<typeof compareMembers>;

export const memberWarnings = ({
  unchangedFiles,
  absentFiles,
  fewerFiles,
  emptyFiles,
  copies,
  corrections,
}: Members): string[] => [
  ...copies.map(({ file, of }) => `${file} is byte for byte the same as ${of}, so those rows count twice.`),
  ...corrections.map(({ file, of }) => `${file} is named like a correction of ${of}, but the rows of both count.`),
  ...(unchangedFiles.length ? [`Byte for byte the same as before: ${list(unchangedFiles)}.`] : []),
  ...(absentFiles.length ? [`No new file for ${list(absentFiles)}.`] : []),
  ...(fewerFiles ? [`${plural(fewerFiles, 'file')} fewer than before.`] : []),
  ...(emptyFiles.length ? [`No rows in ${list(emptyFiles)}.`] : []),
];
