import { z } from 'zod';
import { Refusal } from '../problem';
import { type Holder, mover, receiving } from '../tables/moving';
import { type NewField, stackTables } from '../tables/stack';
import { findName, userFields } from '../tables/table';
import { list, plural, quoted } from '../words';
import { datasetName, defineOperation } from './operation';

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
    const columns = await step.settle(
      async (scope) =>
        mapped.map(({ name, from }) => {
          const holders = sources.map((_, at): Holder | undefined => {
            const [side, field] = [scope.side(String(at)), from[at]];
            return field === undefined ? undefined : { side, field: side.field(field) };
          });
          const present = holders.filter((holder) => holder !== undefined);
          const { reading, convention } = receiving(present);
          const chosen = present
            .map(({ field }) => field.format ?? field.declared)
            .find((format) => format === 'text' || format === reading?.format);
          const storedNumbers =
            (reading?.format === 'number-point' && present.some(({ field }) => field.storedNumbers)) || undefined;
          const field: NewField = {
            name,
            storedNumbers,
            convention: convention ?? 'open',
            format: present.every(({ field }) => field.format ?? field.declared) ? chosen : undefined,
          };
          return { field, movers: holders.map((holder) => holder && mover(holder, reading)) };
        }),
      (found) => found.flatMap(({ movers }) => movers.map((moved) => moved?.change)),
    );
    const layers = tables.map((table, at) => ({
      table,
      cells: columns.map(({ movers }) => movers[at]?.cell ?? (() => null)),
    }));
    const result = await stackTables(
      step.files,
      columns.map(({ field }) => field),
      layers,
      step.job,
    );
    step.datasets.replace(target.trim(), result, { spoils: 'rows' });
    const notes = sources.flatMap(({ source }, at) => {
      const absent = columns.filter(({ movers }) => !movers[at]).map(({ field }) => quoted(field.name));
      const rewritten = columns.filter(({ movers }) => movers[at]?.rewrites).map(({ field }) => quoted(field.name));
      return [
        absent.length ? `${source} has no ${list(absent)}, so its rows are empty there.` : [],
        rewritten.length
          ? `From ${source}, the cells of ${list(rewritten)} were rewritten in the combined format.`
          : [],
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
