// Recognises files that people save under a table's name by mistake, such as a login page. Read as text, each would
// become a dataset of one field.
import { Refusal } from '../base/problem';

const KINDS: [start: RegExp, what: string][] = [
  [
    /^(?:(?:From|Subject|Date|Snapshot-[\w-]+|X-[\w-]+):.*\r?\n(?:[ \t].*\r?\n)*)*MIME-Version:/i,
    'a web page archive (MHTML)',
  ],
  [
    /^(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*<(?:!doctype html|html|head|body|meta|script|div|table|form|style|link)[\s>]/is,
    'a web page, perhaps one to log in on',
  ],
  [/^<(?:\?xml|[a-z][\w:.-]*(?:\s+[\w:]+=[^>]*)?>\s*<)/i, 'an XML document'],
  [/^(?:\[\s*)*\{\s*(?:"[^"\n]*"\s*:|\})|^\[\s*\[|^\[\s*\]\s*$/, 'a JSON document'],
  [/^\{\\rtf/, 'a text document (RTF)'],
];

export const notATable = (file: string, what: string): Refusal =>
  new Refusal('file', `${file} is ${what}, not a table. Export the data as CSV or Excel.`, { place: { file } });

export function refuseIfNoTable(file: string, head: string): void {
  const start = head.slice(0, 4000).trimStart();
  const found = KINDS.find(([pattern]) => pattern.test(start));
  if (found) throw notATable(file, found[1]);
}
