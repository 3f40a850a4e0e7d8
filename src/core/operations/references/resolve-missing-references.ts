import { z } from 'zod';
import { checkpoint, type Job } from '../../base/job';
import { Refusal } from '../../base/problem';
import { count, findName, freeName, list, plural, quoted } from '../../base/words';
import { saveAnomalies } from '../../findings/anomalies';
import { relationOf } from '../../steps/key-registry';
import { LOG } from '../../steps/log-name';
import { withFields } from '../../tables/added-fields';
import { fieldNames, numberedRows, requireField, userFields } from '../../tables/table';
import type { BodyWriter } from '../../tables/written-body';
import { datasetName, defineOperation } from '../definition/operation';
import { MISSING_ROWS } from '../definition/presentations';
import { addToLog } from './log';
import { type Reference, type Resolved, reference, referenceReads, resolveReference, WAITING_LABELS } from './resolve';

/**
 * Each reference's field in the target: `as`, else the source's own name for its key, else the first target field's.
 */
function keyFieldNames(references: Reference[], sourceKeys: string[], reserved: string[]): string[] {
  const names: string[] = [];
  const isTaken = (name: string) => findName([...new Set([...reserved, ...names])], name) !== undefined;
  for (const [at, { as, match }] of references.entries()) {
    const own = sourceKeys[at] as string;
    const clashes =
      isTaken(own) || references.some((other, i) => i !== at && (other.as?.trim() || sourceKeys[i]) === own);
    names.push(as?.trim() || (clashes ? freeName(`${match[0]?.target}_SK`, isTaken, '_') : own));
  }
  return names;
}

async function writeKeys(
  writer: BodyWriter,
  rowCount: number,
  [first, ...others]: Resolved[],
  job: Job,
): Promise<void> {
  for (let row = 0; row < rowCount; row++) {
    let cells = first?.keyOf(row) ?? '';
    for (const { keyOf } of others) cells += `\t${keyOf(row)}`;
    writer.addDigits(cells);
    if (row % 200_000 > 0) continue;
    await writer.flush();
    await checkpoint(job, 'Writing surrogate keys', row / rowCount);
  }
}

const labelled = ({ waiting }: Resolved, label: number) =>
  waiting.labels.reduce((sum, found) => sum + Number(found === label), 0);

function describe({ source, match }: Reference, found: Resolved): string {
  const [waiting, empty, retired] = WAITING_LABELS.map((_, label) => labelled(found, label));
  const parts = [
    waiting
      ? `${plural(waiting, 'fact waits', 'facts wait')} on ${plural(found.open.length, 'placeholder')} (${count(found.placeholdersAdded)} new)`
      : [],
    retired ? `${plural(retired, 'fact points', 'facts point')} at a retired record` : [],
    empty ? `${plural(empty, 'fact has', 'facts have')} an empty key` : [],
  ].flat();
  return `${match.map((pair) => pair.target).join(', ')} in ${source}: ${list(parts) || 'every fact has its record'}.`;
}

export const resolveMissingReferences = defineOperation({
  id: 'resolve-missing-references',
  title: 'Resolve Missing References',
  summary: 'Give each fact its record’s surrogate key, with a placeholder where the record is missing.',
  warns: true,
  needsWorkspace: true,
  settings: z.strictObject({
    target: datasetName,
    references: z.array(reference),
    skipEmptyKeys: z.boolean().optional(),
  }),
  reads: ({ target, references }) => {
    const uses = references.map((settings) => referenceReads(target, settings));
    return {
      target: { dataset: target, fields: uses.flatMap((use) => use.target.fields ?? []), asks: 'few-rows' },
      ...Object.fromEntries(uses.map((use, at) => [at, use.source])),
    };
  },
  adds: ({ target, references }, fieldsOf) => {
    const sourceKeys = references.map(({ source, surrogateKey }) => surrogateKey || `${source}_SK`);
    const own = sourceKeys.filter((_, at) => references[at]?.source === target);
    return [
      ...references.map(({ source }, at) => ({ dataset: source, fields: [sourceKeys[at] as string] })),
      { dataset: target, fields: keyFieldNames(references, sourceKeys, [...fieldsOf(target), ...own]) },
      { dataset: LOG, fields: ['RUNNO', 'RELATIONNR', 'NO_RELATIONS', 'KEYVALUE1'] },
    ];
  },
  async run(settings, step) {
    const { target, references, skipEmptyKeys = false } = settings;
    const { datasets, files, job } = step;
    if (references.length === 0) throw new Refusal('settings', 'Add at least one reference.');
    const facts = datasets.table(target);
    const resolved: Resolved[] = [];
    for (const each of references) resolved.push(await resolveReference(step, target, each, skipEmptyKeys));

    // A target that refers to itself has gained keys and placeholders by now.
    const table = datasets.table(target);
    const reserved = [
      ...userFields(table).map(({ name }) => name),
      ...(table.ownedKeys ? [table.ownedKeys.field] : []),
    ];
    const names = keyFieldNames(
      references,
      references.map(({ source }) => datasets.table(source).ownedKeys?.field as string),
      reserved,
    );
    const clash = names.find((name, at) => findName([...reserved, ...names.slice(0, at)], name) !== undefined);
    if (clash)
      throw new Refusal(
        'settings',
        `${target} already has a field ${quoted(clash)}. Choose another name for the surrogate key.`,
      );
    const fields = names.map((name) => ({ name, role: 'surrogate', declared: 'number-point' }) as const);
    const result = await withFields(files, table, fields, (writer) =>
      writeKeys(writer, numberedRows(table), resolved, job),
    );
    datasets.replace(target, result);

    const keyFields = references.map(({ match }) => match.map((pair) => requireField(facts, target, pair.target).name));
    const entries = references.flatMap(({ source }, at) => {
      const keyField = findName(fieldNames(result), names[at] as string) as string;
      const { number } = relationOf(datasets.keyRegistry, {
        target,
        source,
        fields: keyFields[at] as string[],
        keyField,
      });
      return resolved[at]?.open.map((placeholder) => ({ ...placeholder, run: datasets.run, relation: number })) ?? [];
    });
    const logRowsAdded = await addToLog(step, entries);

    const anomalies = [];
    for (const [at, { waiting, remembered }] of resolved.entries()) {
      const { source, match } = remembered;
      const about = {
        dataset: target,
        source,
        table: result,
        keyFields: keyFields[at] as string[],
        compared: match.map(({ compare = 'text', ignore = [] }) => ({ compare, ignore })),
        labels: WAITING_LABELS,
        matching: { source: datasets.table(source), settings: { target, source, match } },
      };
      anomalies.push(await saveAnomalies(files, { ...MISSING_ROWS, ...about }, waiting));
    }
    const sum = (of: (found: Resolved) => number) => resolved.reduce((total, found) => total + of(found), 0);
    const unresolved = new Set(resolved.flatMap(({ waiting }) => [...waiting.rows])).size;
    const placeholdersAdded = sum((found) => found.placeholdersAdded);
    const verdict = unresolved
      ? `${count(unresolved)} of ${plural(facts.rowCount, 'fact')} in ${target} ${unresolved === 1 ? 'lacks' : 'lack'} a record; ${plural(placeholdersAdded, 'placeholder')} added.`
      : `Every reference is resolved: ${plural(facts.rowCount, 'fact')} in ${target} checked.`;
    return {
      status: unresolved ? 'warning' : 'success',
      messages: [
        verdict,
        ...resolved.flatMap((found, at) => [
          ...(unresolved ? [describe(references[at] as Reference, found)] : []),
          ...found.notes,
        ]),
      ],
      counts: {
        rowsIn: facts.rowCount,
        rowsOut: result.rowCount,
        placeholdersAdded,
        logRowsAdded,
        missingRows: sum((found) => labelled(found, 0)),
        emptyKeyRows: sum((found) => labelled(found, 1)),
        retiredRows: sum((found) => labelled(found, 2)),
      },
      anomalies,
      remembered: { ...settings, references: resolved.map((found) => found.remembered) },
    };
  },
});
