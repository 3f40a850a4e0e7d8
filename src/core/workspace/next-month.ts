import type { Job } from '../job';
import { usesOf } from '../operations/registry';
import { type Problem, toProblem } from '../problem';
import type { Upload } from '../reading/read-file';
import { layoutChoices, mergeReadings, withMeaning } from '../reading/settings';
import { fieldsInFormula, formulasOf } from '../sql/formula';
import { fieldNames, findName, userFields } from '../tables/table';
import { looseName } from '../words';
import type { Dtp } from './dtp';
import { inputsOf } from './dtps';
import { type Load, queryFor, readContent, readingFor } from './loading';
import { type Manifest, type SavedDtp, startingVersion } from './manifest';
import { compareMembers, stem } from './members';
import type { Workspace } from './workspace';

/** How a dataset's new files differ from what the DTP knows. */
export interface Arrival {
  dataset: string;
  /** Whether the workspace has an earlier version to fall back on. */
  exists: boolean;
  replaced: boolean;
  rowCount?: number;
  previousRowCount?: number;
  /** Fields that are gone, whether an operation needs them, and the new header that each most likely became. */
  vanished: { field: string; used: boolean; likely?: string }[];
  added: string[];
  reordered: boolean;
  /** Files that are byte for byte what was loaded before. */
  unchangedFiles: string[];
  /** Members of a dataset of several files that have no successor. */
  absentFiles: string[];
  problem?: Problem;
}

function lastKnown(manifest: Manifest, { id, dtp }: SavedDtp, name: string) {
  const dataset = manifest.datasets.find((candidate) => candidate.name === name);
  const version = dataset && startingVersion(dataset, id);
  return {
    version,
    fields: dtp.datasets?.[name]?.fields ?? (version ? userFields(version.table).map((field) => field.name) : []),
  };
}

const readingOf = (manifest: Manifest, dtp: Dtp, load: Load) =>
  readingFor(manifest, { ...load, reading: mergeReadings(dtp.datasets?.[load.dataset]?.read, load.reading) });

function usedFields(dtp: Dtp, dataset: string, names: string[]): string[] {
  const sides = dtp.operations
    .filter(({ disabled }) => !disabled)
    .flatMap((operation) => Object.entries(usesOf(operation)));
  return sides.flatMap(([key, use]) => {
    if (use.dataset !== dataset) return [];
    const inFormulas = formulasOf(use, names).flatMap((formula) => {
      try {
        return fieldsInFormula(formula, key === 'target' ? 'target' : 'source', names);
      } catch {
        // The run itself explains a broken formula.
        return [];
      }
    });
    return [...(use.fields ?? []).map((name) => findName(names, name) ?? name), ...inFormulas];
  });
}

/** Shared pairs of letters, from 0 to 1. Digits are left out, since they are what changes from month to month. */
function likeness(a: string, b: string): number {
  const pairs = (text: string) => {
    const letters = looseName(text).replace(/\P{L}/gu, '');
    return new Set(Array.from(letters, (_, at) => letters.slice(at, at + 2)));
  };
  const [left, right] = [pairs(a), pairs(b)];
  return (2 * [...left].filter((pair) => right.has(pair)).length) / (left.size + right.size || 1);
}

/** For each file, the dataset that it most likely replaces, by headers and name. */
export async function guessDatasets(
  workspace: Workspace,
  saved: SavedDtp,
  uploads: Upload[],
  job: Job,
): Promise<(string | null)[]> {
  const manifest = await workspace.manifest();
  const guesses: (string | null)[] = [];
  for (const upload of uploads) {
    let best = { dataset: null as string | null, score: 0.5 };
    for (const dataset of inputsOf(saved.dtp)) {
      const { version, fields: remembered } = lastKnown(manifest, saved, dataset);
      const fields = remembered.length ? remembered : usedFields(saved.dtp, dataset, []);
      const reading = readingOf(manifest, saved.dtp, { dataset, uploads });
      const read = await workspace.read(upload, layoutChoices(reading), job).catch(() => job.signal.throwIfAborted());
      const headers = read ? fieldNames(withMeaning(read.table, reading)) : [];
      const shared = fields.filter((name) => findName(headers, name) !== undefined).length;
      const names = [dataset, ...(version?.files ?? []).map(({ name }) => stem(name))];
      const score =
        shared / Math.max(1, fields.length, remembered.length && headers.length) +
        0.7 * Math.max(...names.map((name) => likeness(name, stem(upload.name))));
      if (score >= best.score) best = { dataset, score };
    }
    guesses.push(best.dataset);
  }
  return guesses;
}

/** What a user should see before running `loads` through a DTP. Changes nothing. */
export async function checkArrivals(
  workspace: Workspace,
  saved: SavedDtp,
  loads: Load[],
  job: Job,
): Promise<Arrival[]> {
  const manifest = await workspace.manifest();
  const arrivals: Arrival[] = [];
  for (const dataset of inputsOf(saved.dtp)) {
    if (queryFor(manifest, saved.dtp, dataset) && !loads.some((given) => given.dataset === dataset)) continue;
    const load = loads.find((candidate) => candidate.dataset === dataset);
    const { version, fields } = lastKnown(manifest, saved, dataset);
    const arrival: Arrival = {
      dataset,
      exists: !!version,
      replaced: !!load,
      previousRowCount: version?.table.rowCount,
      vanished: [],
      added: [],
      reordered: false,
      unchangedFiles: [],
      absentFiles: [],
    };
    arrivals.push(arrival);
    // Exceptions stand from month to month.
    if (!load && version && saved.dtp.operations.some((step) => 'exceptions' in step && step.exceptions === dataset))
      arrivals.pop();
    if (!load) continue;
    try {
      const { table, files } = await readContent(workspace, load.uploads, readingOf(manifest, saved.dtp, load), job);
      const headers = fieldNames(table);
      const used = usedFields(saved.dtp, dataset, fields);
      const known = [...new Set([...fields, ...(fields.length ? [] : used)])];
      const kept = known.flatMap((name) => findName(headers, name) ?? []);
      const gone = known.filter((name) => findName(headers, name) === undefined);
      const added = headers.filter((name) => !kept.includes(name));
      const likely = (field: string) => {
        const [nearest] = added.toSorted((a, b) => likeness(b, field) - likeness(a, field));
        return nearest && (likeness(nearest, field) > 0.4 || gone.length + added.length === 2) ? nearest : undefined;
      };
      Object.assign(arrival, {
        rowCount: table.rowCount,
        vanished: gone.map((field) => ({ field, used: used.includes(field), likely: likely(field) })),
        added,
        reordered: fields.length > 0 && kept.join('\0') !== headers.filter((name) => kept.includes(name)).join('\0'),
        ...compareMembers(version?.files ?? [], files),
      });
    } catch (error) {
      job.signal.throwIfAborted();
      arrival.problem = toProblem(error);
    }
  }
  return arrivals;
}
