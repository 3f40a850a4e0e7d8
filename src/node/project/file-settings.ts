// How `Csv@2` and `Excel@2` read their files. Each setting may stand in the data source, or under its `Settings`.
import { SEPARATOR_NAMES } from '../../core/reading/file-info';
import { readOptions } from '../../core/reading/settings';
import type { FileSettings } from '../providers/file-tables';
import { fillIn, flagIn, type Section } from './project-file';
import { splitList } from './project-test';

export function fileSettings(source: Section, fault: (line: number, cause: string) => void): FileSettings {
  const nested = source.get('Settings');
  if (nested?.text) fault(nested.line, 'write each of the “Settings” on a line of its own, as name: value.');
  const sections = [...(nested?.items ?? []), source];
  const find = (...names: string[]) => sections.flatMap((section) => section.get(...names) ?? [])[0];
  const text = (...names: string[]) => fillIn(find(...names)?.text ?? '') || undefined;
  const flag = (...names: string[]) => {
    const [setting, value] = [find(...names), flagIn(text(...names) ?? '')];
    if (setting && value === undefined) fault(setting.line, `${setting.shown} must be true or false.`);
    return value;
  };
  const separator = text('Separator', 'Delimiter')?.replace('\\t', '\t');
  const parsed = readOptions.safeParse({
    separator: Object.keys(SEPARATOR_NAMES).find((mark) => SEPARATOR_NAMES[mark] === separator) ?? separator,
    encoding: text('Encoding'),
    header: flag('Header', 'Has header'),
    headerLine: text('Header line') && Number(text('Header line')),
    total: text('Total'),
    footer: text('Footer'),
    shifted: text('Shifted'),
    types: splitList(text('Types')).map((pair) => ({
      field: pair.split('=')[0]?.trim(),
      as: pair.split('=')[1]?.trim(),
    })),
  });
  if (!parsed.success) fault(source.line, `the setting “${parsed.error.issues[0]?.path.join(' ')}” has a wrong value.`);
  const settings = {
    read: parsed.data ?? {},
    sheets: splitList(text('Sheets')),
    allText: flag('All varchar'),
    plainColumnNames: flag('Normalize column names'),
    plainTableNames: flag('Normalize table names'),
  };
  for (const { line, shown } of nested?.items.flatMap((section) => section.unread()) ?? [])
    fault(line, `Tieout does not support ${shown} under “Settings”.`);
  return settings;
}
