import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { Refusal } from '../../core/problem';

/** One setting as it stands in the file. */
export interface Setting {
  written: string;
  line: number;
  /** A scalar's text as typed, or a list's items between commas. */
  text: string;
  items: Section[];
}

/** Names ignore letter case, spaces and underscores. */
export const plainName = (name: string): string => name.toLowerCase().replace(/[\s_]/g, '');

/** A mapping of the file, which knows which of its settings nothing has asked for. */
export class Section {
  private readonly asked = new Set<Setting>();

  constructor(
    readonly line: number,
    private readonly settings: Setting[],
  ) {}

  get(...names: string[]): Setting | undefined {
    const found = this.settings.find(({ written }) => names.map(plainName).includes(plainName(written)));
    if (found) this.asked.add(found);
    return found;
  }

  unread(): Setting[] {
    return this.settings.filter((setting) => !this.asked.has(setting));
  }
}

/** Fills `%NAME%` from a row of metadata, or else from the environment, in one pass. Unknown names stay as they are. */
export function fillIn(text: string, row: ReadonlyMap<string, string> = new Map()): string {
  let filled = '';
  for (let rest = text; ; ) {
    const found = /%([^%\n]+)%/.exec(rest);
    if (!found) return filled + rest;
    const name = found[1] as string;
    const value = row.get(name.toLowerCase()) ?? (Object.hasOwn(process.env, name) ? process.env[name] : undefined);
    // The closing sign of what was not a name may open one, as in LIKE 'a%' AND x = '%NAME%'.
    const end = found.index + found[0].length - (value === undefined ? 1 : 0);
    filled += value === undefined ? rest.slice(0, end) : rest.slice(0, found.index) + value;
    rest = rest.slice(end);
  }
}

export function parseProjectFile(name: string, text: string): Section {
  const lineCounter = new LineCounter();
  // With this schema every scalar is text, so a password such as 007 stays as typed.
  const document = parseDocument(text, { lineCounter, prettyErrors: false, schema: 'failsafe' });
  const lineOf = (node: unknown) => lineCounter.linePos((isNode(node) && node.range?.[0]) || 0).line;
  const [error] = document.errors;
  // The parser's own message may quote the line, and the line may hold a password.
  if (error)
    throw new Refusal(
      'settings',
      `${name}, line ${lineCounter.linePos(error.pos[0]).line}, is not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')}).`,
    );

  const resolved = (node: unknown) => (isNode(node) && 'resolve' in node ? node.resolve(document) : node);
  const textOf = (node: unknown): string =>
    isSeq(node)
      ? node.items.map((item) => textOf(resolved(item))).join(',')
      : isScalar(node)
        ? String(node.value ?? '')
        : '';
  const sectionOf = (node: unknown): Section =>
    new Section(
      lineOf(node),
      (isMap(node) ? node.items : []).map(({ key, value: raw }) => {
        const value = resolved(raw);
        const items = (isSeq(value) ? value.items.map(resolved) : [value]).filter(isMap).map(sectionOf);
        return { written: textOf(key), line: lineOf(key), text: textOf(value), items };
      }),
    );
  if (!isMap(document.contents))
    throw new Refusal('settings', `${name} is not a project file: it has no “Data Sources” or “Tests”.`);
  return sectionOf(document.contents);
}
