import { z } from 'zod';
import { Refusal } from '../../base/problem';
import { findName, list, plural, quoted } from '../../base/words';
import { stackSides } from '../../steps/new-tables';
import { userFields } from '../../tables/table';
import { datasetName, defineOperation } from '../definition/operation';

const part = z.strictObject({
  source: datasetName,
  /** Fields mapped by hand. The others go by name. An empty `target` leaves the field out. */
  match: z.array(z.strictObject({ target: z.string(), source: z.string() })).optional(),
});
type Part = z.infer<typeof part>;

/** The new dataset's fields, and the field of each part that fills them. */
function mapFields(
  parts: Part[],
  fieldsOf: (at: number) => string[],
): { name: string; from: (string | undefined)[] }[] {
  const mapped: { name: string; from: (string | undefined)[] }[] = [];
  for (const [at, { match = [] }] of parts.entries()) {
    const names = fieldsOf(at);
    const byHand = (name: string) => match.find(({ source }) => findName(names, source) === name)?.target.trim();
    const taken = match.map(({ target }) => target.trim());
    for (const name of names) {
      const wanted = byHand(name) ?? (findName(taken, name) === undefined ? name : '');
      if (!wanted) continue;
      const free = mapped.filter(({ from }) => from[at] === undefined);
      const found = findName(
        free.map((field) => field.name),
        wanted,
      );
      const field = free.find((candidate) => candidate.name === found) ?? { name: wanted, from: [] };
      if (found === undefined) mapped.push(field);
      field.from[at] = name;
    }
  }
  return mapped;
}

export const combineDatasets = defineOperation({
  id: 'combine-datasets',
  title: 'Combine Datasets',
  summary: 'Make a dataset from the rows of one or more others.',
  settings: z.strictObject({ target: datasetName, sources: z.array(part) }),
  reads: ({ sources }) =>
    Object.fromEntries(
      sources.map(({ source, match = [] }, at) => [
        at,
        { dataset: source, fields: match.map((pair) => pair.source), allFields: true },
      ]),
    ),
  adds: ({ target, sources }, fieldsOf) => [
    {
      dataset: target.trim(),
      fields: mapFields(sources, (at) => fieldsOf(sources[at]?.source ?? '')).map(({ name }) => name),
    },
  ],
  async run({ target, sources }, step) {
    if (!target.trim()) throw new Refusal('settings', 'Give the combined dataset a name.');
    if (sources.length === 0) throw new Refusal('settings', 'Choose at least one dataset to combine.');
    const tables = sources.map(({ source }) => step.datasets.table(source));
    const mapped = mapFields(sources, (at) => userFields(tables[at] as (typeof tables)[0]).map(({ name }) => name));
    const twice = mapped.find(({ name }, at) => mapped.findIndex((other) => other.name === name) < at);
    if (twice) throw new Refusal('settings', `Two fields of one dataset are mapped to ${quoted(twice.name)}.`);
    if (mapped.length === 0) throw new Refusal('settings', 'Every field is left out, so there is nothing to combine.');
    const { table: result, rewritten } = await stackSides(step, Object.keys(sources), mapped);
    step.datasets.replace(target.trim(), result, { loses: 'rows' });
    const notes = sources.flatMap(({ source }, at) => {
      const absent = mapped.filter(({ from }) => from[at] === undefined).map(({ name }) => quoted(name));
      const changed = rewritten[at]?.map(quoted) ?? [];
      return [
        absent.length ? `${source} has no ${list(absent)}, so its rows are empty there.` : [],
        changed.length ? `From ${source}, the cells of ${list(changed)} were rewritten in the combined format.` : [],
      ].flat();
    });
    return {
      status: 'success',
      messages: [
        `Made ${target} from ${plural(result.rowCount, 'row')} of ${list(sources.map(({ source }) => source))}.`,
        ...notes,
      ],
      counts: { rowsIn: result.rowCount, rowsOut: result.rowCount },
    };
  },
});
