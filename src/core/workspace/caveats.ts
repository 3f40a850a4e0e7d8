// What a user must know before trusting a count that was made of dropped files without a question.
import type { Files } from '../base/store';
import { list, quoted } from '../base/words';
import { differenceWarnings } from '../reading/file-info';
import { fieldNames, namesAbsent } from '../tables/table';
import type { Version } from './manifest';
import type { Whole } from './suggested';

export type Added = Pick<Version, 'table' | 'files'> & { name: string };

/** For each dataset whose one file is an earlier one's byte for byte, that one's name. Only files of equal size are hashed. */
export async function copiesAmong(files: Files, datasets: Added[]): Promise<Map<string, string>> {
  const singles = datasets.flatMap(({ name, files: [info, second] }) => (info && !second ? { name, info } : []));
  const [copies, firsts] = [new Map<string, string>(), new Map<string, string>()];
  for (const { name, info } of singles) {
    if (singles.filter((other) => other.info.size === info.size).length === 1) continue;
    // Two sheets of one workbook have the same file.
    const content = `${info.sha256 || (await files.sha256(info.file))} ${info.sheet}`;
    const original = firsts.get(content);
    if (original === undefined) firsts.set(content, name);
    else copies.set(name, original);
  }
  return copies;
}

/** Files that are not joined with others, though most of their fields are the same. */
function strays(wholes: Whole<Added>[]): string[] {
  const joined = wholes.filter(({ parts }) => parts.length > 1);
  return wholes.flatMap(({ parts }) =>
    joined.flatMap(({ name, parts: [{ table }], parts: { length } }) => {
      const [lacks, adds] = [namesAbsent(table, parts[0].table), namesAbsent(parts[0].table, table)];
      if (parts.length >= length || (lacks.length + adds.length) * 2 > fieldNames(table).length + 1) return [];
      const how = [
        lacks.length ? `without ${list(lacks.map(quoted))}` : [],
        adds.length ? `with ${list(adds.map(quoted))}` : [],
      ];
      const names = list(parts.map((part) => part.name));
      return `The ${length} files of ${name} do not include ${names}, which came ${how.flat().join(' and ')}.`;
    }),
  );
}

export function caveatsOn(wholes: Whole<Added>[], copies: Map<string, string>): string[] {
  const parts = wholes.flatMap((whole) => whole.parts);
  return [
    ...[...copies].map(([copy, original]) => `${copy} is a copy of ${original}, and is left out.`),
    ...strays(wholes),
    ...parts.flatMap(({ name, table }) => (table.rowCount ? [] : `${name} has no rows.`)),
    ...differenceWarnings(parts.flatMap(({ files }) => files)),
  ];
}
