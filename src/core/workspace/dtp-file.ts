import { Document, isNode, isPair, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { Refusal } from '../base/problem';
import { list } from '../base/words';
import { FOLDED_COMMENT, hasFoldedComment } from '../base/yaml-folding';
import { type Dtp, dtp } from '../runs/dtp';
import { DTP_FORMAT, formatOf } from './format';

const NUMBER_KEYS = ['format', 'headerLine', 'widths', 'maximumErrorsLogged', 'expectedRowCount', 'timeout'];
const FLAG_KEYS = [
  'disabled',
  'stopOnWarning',
  'skipEmptyKeys',
  'groupEmptyKeys',
  'header',
  'quotes',
  'joinSheets',
  'findAll',
  'countAll',
  'ignoreCase',
  'fileField',
  'currency',
  'openKeysOnly',
];
const ONE_LINE_KEYS = ['keys', 'key', 'ignore', 'fields', 'nulls', 'widths'];
const ONE_LINE_ITEMS = ['match', 'validBetween', 'types', 'rename', 'lines', 'parameters'];

const keyOf = (node: unknown) => (isPair(node) && isScalar(node.key) ? String(node.key.value) : '');

export function dtpToYaml({ name, parameters, datasets, operations }: Dtp, comment?: string): string {
  const filled = (section?: object) => (section && Object.keys(section).length ? section : undefined);
  const ordered = operations.map(({ operation, name, id, ...settings }) => ({ operation, name, ...settings }));
  const document = new Document(
    { format: DTP_FORMAT, name, parameters: filled(parameters), datasets: filled(datasets), operations: ordered },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Collection(_, node, path) {
      const inItem =
        ONE_LINE_ITEMS.includes(keyOf(path.at(-2))) || (isPair(path.at(-1)) && keyOf(path.at(-3)) === 'parameters');
      if (ONE_LINE_KEYS.includes(keyOf(path.at(-1))) || inItem) node.flow = true;
    },
  });
  if (comment) document.commentBefore = ` ${comment}`;
  return document.toString({ lineWidth: 0 });
}

export function dtpFromYaml(file: string, text: string): Dtp {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const refuse = (offset: number, cause: string) => {
    const { line } = lineCounter.linePos(offset);
    return new Refusal('settings', `${file}, line ${line}: ${cause}`, { place: { file, line } });
  };
  const [error] = document.errors;
  if (error) throw refuse(error.pos[0], `this is not valid YAML. ${error.message}.`);
  // Every scalar is read as text, except the settings that are numbers or flags. A field may be called 2026, 007 or
  // true, and a decimal must keep its digits.
  visit(document, {
    Scalar(role, node, path) {
      const key = keyOf(path.at(role === 'value' ? -1 : -2));
      const typed = role !== 'key' && [...NUMBER_KEYS, ...FLAG_KEYS].includes(key);
      if (!['name', 'description'].includes(key) && hasFoldedComment(node, text))
        throw refuse(node.range?.[0] ?? 0, FOLDED_COMMENT);
      if (!typed && typeof node.value !== 'string' && node.source) node.value = node.source;
    },
    Pair: (_, pair) =>
      isScalar(pair.value) && pair.value.value === null && !pair.value.source ? visit.REMOVE : undefined,
  });
  const stored = document.toJS();
  formatOf(file, stored, DTP_FORMAT);
  const { format, ...rest } = stored;
  const parsed = dtp.safeParse(rest);
  if (parsed.success) return parsed.data;

  const issue = parsed.error.issues[0] as (typeof parsed.error.issues)[0];
  const unknown = issue.code === 'unrecognized_keys' ? issue.keys : [];
  const path = [...issue.path, ...unknown.slice(0, 1)];
  const node = path.map((_, at) => document.getIn(path.slice(0, path.length - at), true)).find(isNode);
  const cause = unknown.length
    ? `${list(unknown.map((key) => `“${key}”`))} is not a setting here.`
    : document.hasIn(issue.path)
      ? `“${String(issue.path.findLast((part) => typeof part === 'string'))}”: ${issue.message}.`
      : `“${String(issue.path.at(-1))}” is missing.`;
  throw refuse(node?.range?.[0] ?? 0, cause);
}
