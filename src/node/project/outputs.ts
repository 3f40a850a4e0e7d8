import { resolve } from 'node:path';
import { list } from '../../core/base/words';
import { RESULT_FORMATS, type ResultFormat } from '../../core/reports/test-results';
import { fillIn, plainName, type Section } from './project-file';
import { splitList } from './project-test';

export interface Output {
  path: string;
  format: ResultFormat;
}

/** The files that a project's `Output` asks for. Those that Tieout cannot write are noted. */
export function readOutputs(root: Section, folder: string, note: (line: number, cause: string) => void): Output[] {
  const output = root.get('Output', 'Outputs');
  if (!output) return [];
  const detailed = output.items.map((item) => ({
    line: item.line,
    written: item.get('Format')?.text ?? '',
    file: item.get('File', 'Path')?.text,
    more: item.unread(),
  }));
  const wanted = detailed.length
    ? detailed
    : splitList(fillIn(output.text)).map((written) => ({ line: output.line, written, file: undefined, more: [] }));
  return wanted.flatMap(({ line, written, file, more }) => {
    const format = RESULT_FORMATS.find((known) => known === plainName(fillIn(written)));
    const path = fillIn(file ?? `TestResults/TestResults-{timestamp}.${format === 'junit' ? 'xml' : format}`);
    if (format && more.length === 0) return { format, path: resolve(folder, path.replaceAll('\\', '/')) };
    note(
      line,
      `this output (${more[0]?.shown ?? written}) is not supported. Tieout writes ${list(RESULT_FORMATS)} files.`,
    );
    return [];
  });
}
