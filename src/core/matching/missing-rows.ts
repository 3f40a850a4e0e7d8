import { Refusal } from '../problem';
import { type Anomalies, type RowList, saveAnomalies } from '../runs/anomalies';
import type { Scope } from '../runs/scope';
import type { Step } from '../runs/step';
import { fieldsInFormula } from '../sql/formula';
import { allOf, anyOf } from '../sql/quoting';
import { markField } from '../tables/table';
import { count, plural } from '../words';
import {
  type ComparedPair,
  comparePairs,
  type MatchingFields,
  rememberComparisons,
  validBetweenSql,
  written,
} from './matching-fields';

const EMPTY_KEY = 1;

/** Matching Fields as SQL. */
async function plan(scope: Scope, settings: MatchingFields) {
  const [target, source] = [scope.side('target'), scope.side('source')];
  const pairs = await comparePairs(scope, target, source, settings.match ?? []);
  const ranges = (settings.validBetween ?? []).map((validity) => validBetweenSql(target, source, validity));
  const conditions = ranges.map(({ condition }) => condition);
  for (const formula of written(...(settings.conditions ?? [])))
    conditions.push(await scope.condition(formula, target, source));
  if (pairs.length + conditions.length === 0) {
    throw new Refusal(
      'settings',
      'Add at least one Matching Fields pair or one condition, so that there is something to check.',
    );
  }
  const targetFilter = settings.targetFilter?.trim() ? [await scope.condition(settings.targetFilter, target)] : [];
  const sourceFilter = settings.sourceFilter?.trim() ? [await scope.condition(settings.sourceFilter, source)] : [];
  if (markField(source.table)) sourceFilter.push(`${source.mark()} IS NULL`);

  // Without pairs, the target fields that the conditions read stand for the key.
  const inConditions = () => [
    ...(settings.validBetween ?? []).map(({ date }) => date),
    ...written(...(settings.conditions ?? [])).flatMap((formula) => fieldsInFormula(formula, 'target', target.names)),
  ];
  const keyFields = [
    ...new Set(
      (pairs.length ? (settings.match ?? []).map((pair) => pair.target) : inConditions()).map((name) =>
        target.field(name),
      ),
    ),
  ];
  const keys = pairs.length ? pairs.map((pair) => pair.target) : keyFields.map((field) => target.operand(field).text);
  const isEmpty = anyOf(
    [...pairs.map((pair) => pair.target), ...ranges.map(({ value }) => value)].map((key) => `${key} IS NULL`),
  );
  const checked = [...targetFilter, ...(settings.skipEmptyKeys ? [`NOT ${isEmpty}`] : [])];
  const sourceRows = sourceFilter.length
    ? `(FROM ${source.from()} WHERE ${allOf(sourceFilter)}) AS source`
    : source.from();
  const meets = [...pairs.map((pair) => `${pair.target} = ${pair.source}`), ...conditions];
  const withoutMatch = (more: string[] = []) =>
    `FROM ${target.from()}\nANTI JOIN ${sourceRows}\nON ${allOf([...meets, ...more])}\nWHERE ${allOf(checked)}`;
  return { target, pairs, keyFields, keys, isEmpty, targetFilter, checked, sourceRows, withoutMatch };
}

type Plan = Awaited<ReturnType<typeof plan>>;

async function selectMissing(scope: Scope, { target, keys, isEmpty, withoutMatch }: Plan): Promise<RowList> {
  const lead = `min(${target.row}) OVER (${keys.length ? `PARTITION BY ${keys.join(', ')}` : ''})`;
  const [rows, leads, labels] = await scope.integers(
    `SELECT ${target.row}, ${lead}, ${isEmpty}::INTEGER\n${withoutMatch()}\nORDER BY 1`,
  );
  return { rows, leads, labels } as RowList;
}

async function countRespelled(scope: Scope, { pairs, withoutMatch }: Plan, missing: number): Promise<number> {
  const sameText = pairs.filter((pair) => pair.spellingVaries).map(({ operands: [a, b] }) => `${a.text} = ${b.text}`);
  return sameText.length ? (await scope.one<[number]>(`SELECT count(*)\n${withoutMatch(sameText)}`))[0] - missing : 0;
}

async function countRows(scope: Scope, { target, targetFilter, checked, sourceRows }: Plan) {
  const counts = `SELECT count(*) FILTER (${allOf(targetFilter)}), count(*) FILTER (${allOf(checked)}) FROM ${target.from()}`;
  const [passed, rowsChecked] = checked.length
    ? await scope.one<[number, number]>(counts)
    : [target.table.rowCount, target.table.rowCount];
  const [sourceEmpty] = await scope.one<[boolean]>(`SELECT NOT EXISTS (FROM ${sourceRows})`);
  return { rowsChecked, filtered: target.table.rowCount - passed, skipped: passed - rowsChecked, sourceEmpty };
}

export interface Missing<Settings> {
  list: RowList;
  anomalies: Anomalies;
  rowsChecked: number;
  sourceEmpty: boolean;
  pairs: ComparedPair[];
  /** What the audit should say beside the verdict. */
  notes: string[];
  remembered: Settings;
}

/** The target rows that no source row meets on all pairs and conditions. */
export async function findMissing<Settings extends MatchingFields>(
  step: Step,
  settings: Settings,
): Promise<Missing<Settings>> {
  step.job.report({ label: 'Comparing keys' });
  const found = await step.settle(
    async (scope) => {
      const planned = await plan(scope, settings);
      const list = await selectMissing(scope, planned);
      return {
        ...planned,
        list,
        ...(await countRows(scope, planned)),
        respelled: await countRespelled(scope, planned, list.rows.length),
      };
    },
    ({ list }) => list.rows,
  );
  const { list, pairs, filtered, skipped, respelled, sourceEmpty } = found;
  const empty = list.labels.reduce((sum, label) => sum + Number(label === EMPTY_KEY), 0);
  const notes = [
    empty ? `${count(empty)} of them ${empty === 1 ? 'has' : 'have'} an empty key.` : [],
    sourceEmpty ? `${settings.source} has no rows to match against.` : [],
    skipped ? `${plural(skipped, 'row')} with an empty key ${skipped === 1 ? 'was' : 'were'} skipped.` : [],
    filtered ? `The target filter left out ${plural(filtered, 'row')}.` : [],
    respelled ? `${plural(respelled, 'row')} matched under another spelling of the same number or date.` : [],
    ...pairs.map((pair) => pair.notes),
  ].flat();
  const about = {
    dataset: settings.target,
    source: settings.source,
    table: found.target.table,
    keyFields: found.keyFields.map(({ name }) => name),
  };
  const anomalies = await saveAnomalies(
    step.files,
    { ...about, kind: 'missing', labels: ['missing key', 'empty key'] },
    list,
  );
  const remembered = settings.match ? { ...settings, match: rememberComparisons(settings.match, pairs) } : settings;
  return { list, anomalies, rowsChecked: found.rowsChecked, sourceEmpty, pairs, notes, remembered };
}
