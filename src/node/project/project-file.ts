import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { Refusal } from '../../core/base/problem';
import { FOLDED_COMMENT, hasFoldedComment } from '../../core/base/yaml-folding';

/** One setting as it stands in the file. */
export interface Setting {
  written: string;
  /** How a message may call it. */
  shown: string;
  line: number;
  /** A scalar's text as typed, or a list's items between commas. */
  text: string;
  items: Section[];
  /** Why it cannot be run as SQL. */
  sqlFault?: string;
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

/** Windows ignores case in the names of its variables, which would make `LIKE '%temp%'` a folder. */
const variable = (name: string) => (Object.keys(process.env).includes(name) ? process.env[name] : undefined);

/** The variables that a text uses and that are not set. Only names in capitals count, since the text may be a password. */
export const unsetVariables = (text: string): string[] =>
  [...text.matchAll(/(?<![\w%])%([A-Z_][A-Z\d_]+)%(?![\w%])/g)].flatMap(([whole, name = '']) =>
    variable(name) === undefined ? whole : [],
  );

/** `LIKE '%HOME%'` is most likely meant as a pattern, and would be replaced on one machine and not on another. */
function variableInPattern(sql: string): string | undefined {
  const name = [...sql.matchAll(/like\s+N?'%(\w+)%'/gi)].find(([, each = '']) => variable(each) !== undefined)?.[1];
  return (
    name &&
    `${name} is an environment variable here, so LIKE '%${name}%' can mean two things. For the pattern, write LIKE concat('%', '${name}', '%'). For the variable, write LIKE ('%${name}%').`
  );
}

/** A connection string that is given where a name belongs may hold a password. */
export const mayBeName = (text: string): boolean => !/=|:\/|:.*@/.test(text);

export const flagIn = (text: string): boolean | undefined =>
  /^(?:true|yes|1)$/i.test(text) ? true : /^(?:false|no|0)$/i.test(text) ? false : undefined;

/** Fills `%NAME%` from a row of metadata, or else from the environment, in one pass. Unknown names stay as they are. */
export function fillIn(text: string, row: ReadonlyMap<string, string> = new Map()): string {
  let filled = '';
  for (let rest = text; ; ) {
    const found = /%([^%\n]+)%/.exec(rest);
    if (!found) return filled + rest;
    const name = found[1] as string;
    const value = row.get(name.toLowerCase()) ?? variable(name);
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
      `${name}, line ${lineCounter.linePos(error.pos[0]).line}, is not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')}).${text[error.pos[0]] === '%' ? ' A value that starts with % needs quotes around it.' : ''}`,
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
        const written = textOf(key);
        // Between braces, a comma ends a value, and the rest of a connection string then looks like a name.
        const isName = /^[a-z _]+$/i.test(written) && (!isScalar(value) || !!value.value) && !!value;
        const sqlFault =
          isScalar(value) && hasFoldedComment(value, text) ? FOLDED_COMMENT : variableInPattern(textOf(value));
        return {
          written,
          sqlFault,
          shown: isName ? `“${written}”` : 'one of the settings',
          line: lineOf(key),
          text: textOf(value),
          items,
        };
      }),
    );
  if (!isMap(document.contents))
    throw new Refusal('settings', `${name} is not a project file: it has no “Data Sources” or “Tests”.`);
  return sectionOf(document.contents);
}
