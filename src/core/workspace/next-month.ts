// Checks new files before they are loaded: which dataset each belongs to, and how it differs from the last ones.

import type { Job } from '../base/job';
import { type Problem, toProblem } from '../base/problem';
import { findName, looseName } from '../base/words';
import { usesOf } from '../operations/registry';
import { readMembers } from '../query/read-dataset';
import type { FileInfo } from '../reading/file-info';
import { stem, successors } from '../reading/file-names';
import type { Upload } from '../reading/read-file';
import type { ReadOptions } from '../reading/settings';
import type { Dtp } from '../runs/dtp';
import { fieldsInFormula, formulasOf } from '../sql/formula';
import { wordsOf } from '../suggestions/names';
import { fieldNames, userFields } from '../tables/table';
import { exceptionsOf, inputsOf, queryFor } from './dtps';
import {
  foreseenBy,
  keepsLoadedRecords,
  loadAsIn,
  mergeIntoRecords,
  planLoad,
  readContent,
  sharesNoField,
} from './loading';
import { findDataset, type Load, lastLoaded, type Manifest, newestOf, type SavedDtp, type Version } from './manifest';
import { compareMembers, type Members, withLostTotals } from './members';
import { readAhead } from './read-ahead';
import type { Workspace } from './workspace';

/** A field that some of the new files lack. */
export interface Vanished {
  field: string;
  /** Whether an operation needs it. */
  used: boolean;
  /** The files that lack it, where others have it. */
  files?: string[];
  /** The new headers of those files. `likely` is the one that differs from the field only by a word such as `No`. */
  candidates: string[];
  likely?: string;
}

/** How a dataset's new files differ from what is known of it. */
export interface Arrival extends Members {
  dataset: string;
  /** Whether the workspace has an earlier version to fall back on. */
  exists: boolean;
  replaced: boolean;
  rowCount?: number;
  previousRowCount?: number;
  vanished: Vanished[];
  added: string[];
  reordered: boolean;
  /** The files that the dataset has now, if new ones could join them. */
  members?: string[];
  /** Whether the new files are a new month or late ones. Absent if that cannot be told. */
  likely?: 'replace' | 'join';
  /** For a dataset that owns surrogate keys: how many records the files would retire. */
  retires?: number;
  /** Whether they have none of its fields, and so may be the wrong files. */
  isUnlike?: boolean;
  /** The files as they would be read. */
  files?: FileInfo[];
  problem?: Problem;
}

function knownFields(version: Version | undefined, dtp: Dtp | undefined, name: string): string[] {
  const own = version ? userFields(version.table).map((field) => field.name) : [];
  const fields = dtp?.datasets?.[name]?.fields ?? own;
  // The `File` field is added by Tieout, after any field of the user's, so it is not expected among the headers.
  const added = hasMembers(version) && own.findLast((field) => /^File(?: \d+)?$/.test(field));
  return fields.filter((field) => field !== added);
}

const hasMembers = (version?: Version) => !!version && (version.files.length > 1 || !!version.reading.fileField);

async function headersOf(workspace: Workspace, uploads: Upload[], reading: ReadOptions, job: Job): Promise<string[][]> {
  const members = await readMembers(workspace.reader(job), uploads, reading);
  return members.map(({ table }) => fieldNames(table));
}

export function usedFields(dtp: Dtp, dataset: string, names: string[]): string[] {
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

/** How alike two names are, from 0 to 1, by shared pairs of letters. Digits are ignored, as they change every month. */
function likeness(a: string, b: string): number {
  const pairs = (text: string) => {
    const letters = looseName(text).replace(/\P{L}/gu, '');
    return new Set(Array.from(letters, (_, at) => letters.slice(at, at + 2)));
  };
  const [left, right] = [pairs(a), pairs(b)];
  return (2 * [...left].filter((pair) => right.has(pair)).length) / (left.size + right.size || 1);
}

/**
 * For each file, the dataset that it most likely replaces, going by its headers and name. For a workbook, other
 * datasets that were loaded from the same workbook are included.
 */
export async function guessDatasets(
  workspace: Workspace,
  { dtp }: SavedDtp,
  uploads: Upload[],
  job: Job,
): Promise<string[][]> {
  const manifest = await workspace.manifest();
  const guesses: string[][] = [];
  const digestsOf = (name: string) =>
    String(lastLoaded(findDataset(manifest, name))?.files.map(({ sha256 }) => sha256));
  for (const upload of uploads) {
    let best = { dataset: null as string | null, score: 0.5 };
    for (const dataset of inputsOf(dtp)) {
      const version = lastLoaded(findDataset(manifest, dataset));
      const remembered = knownFields(version, dtp, dataset);
      const fields = remembered.length ? remembered : usedFields(dtp, dataset, []);
      const { reading } = planLoad(manifest, loadAsIn(dtp, { dataset, uploads }));
      const [headers = []] =
        (await headersOf(workspace, [upload], reading, job).catch(() => job.signal.throwIfAborted())) ?? [];
      const shared = fields.filter((name) => findName(headers, name) !== undefined).length;
      const names = [dataset, ...(version?.files ?? []).map(({ name }) => stem(name))];
      const score =
        shared / Math.max(1, fields.length, remembered.length && headers.length) +
        0.7 * Math.max(...names.map((name) => likeness(name, stem(upload.name))));
      if (score >= best.score) best = { dataset, score };
    }
    const { dataset } = best;
    const isWorkbook = !!dataset && lastLoaded(findDataset(manifest, dataset))?.files[0]?.kind === 'workbook';
    guesses.push(
      inputsOf(dtp).filter((name) => name === dataset || (isWorkbook && digestsOf(name) === digestsOf(dataset))),
    );
  }
  return guesses;
}

/** Compares each file's headers with the known fields. Files that have the same headers are reported together. */
function compareHeaders(known: string[], used: string[], uploads: Upload[], headers: string[][]) {
  const layouts = [...new Set(headers.map((own) => own.map(looseName).sort().join('\0')))].map((layout) =>
    [...headers.keys()].filter((at) => headers[at]?.map(looseName).sort().join('\0') === layout),
  );
  const isNew = (header: string) => findName(known, header) === undefined;
  const vanished = layouts.flatMap((places) => {
    const own = headers[places[0] as number] as string[];
    const [candidates, files] = [own.filter(isNew), places.map((at) => uploads[at]?.name ?? '')];
    const meaning = (name: string) => wordsOf(name).join() + name.replace(/\D/g, '');
    return known
      .filter((field) => findName(own, field) === undefined)
      .map((field): Vanished => {
        const [likely, second] = candidates.filter((header) => meaning(header) && meaning(header) === meaning(field));
        const where = layouts.length > 1 ? files : undefined;
        return { field, used: used.includes(field), files: where, candidates, likely: second ? undefined : likely };
      });
  });
  const [first = []] = headers;
  const kept = known.flatMap((name) => findName(first, name) ?? []);
  const reordered = kept.join('\0') !== first.filter((name) => kept.includes(name)).join('\0');
  return { vanished, added: [...new Set(headers.flat().filter(isNew))], reordered };
}

/**
 * Guesses whether uploads join the dataset's files or replace them. They join if all were absent last time. Otherwise
 * they replace, if there are more than half as many as the dataset has.
 */
function likelyIntent(version: Version, uploads: Upload[]): Arrival['likely'] {
  const names = uploads.map(({ name }) => name);
  const present = version.files.map(({ name }) => name);
  const late = successors([...present, ...(version.absent ?? [])], names);
  if (version.absent?.filter((name) => late.has(name)).length === uploads.length) return 'join';
  return uploads.length * 2 > version.files.length ? 'replace' : undefined;
}

async function describeLoad(workspace: Workspace, within: Manifest, dtp: Dtp | undefined, load: Load, job: Job) {
  const { dataset, uploads } = load;
  const [version, current] = [lastLoaded(findDataset(within, dataset)), newestOf(within, dataset)];
  const fields = knownFields(version, dtp, dataset);
  const used = dtp ? usedFields(dtp, dataset, fields) : [];
  const found: Partial<Arrival> = {};
  if (version && hasMembers(version))
    Object.assign(found, { members: version.files.map(({ name }) => name), likely: likelyIntent(version, uploads) });
  try {
    // The renames that come with the load are answers to what is found here, so they are left out.
    const unanswered = planLoad(within, loadAsIn(dtp, { ...load, reading: { ...load.reading, rename: undefined } }));
    await readAhead(
      workspace.services,
      workspace.reader(job),
      unanswered.uploads,
      unanswered.reading,
      { foreseen: foreseenBy(dtp, dataset) },
      job,
    );
    const headers = await headersOf(workspace, uploads, unanswered.reading, job);
    Object.assign(found, compareHeaders(fields.length ? fields : [...new Set(used)], used, uploads, headers));
    found.reordered &&= fields.length > 0;

    const plan = planLoad(within, loadAsIn(dtp, load));
    const content = await readContent(workspace, plan.uploads, plan.reading, job);
    Object.assign(found, {
      rowCount: content.table.rowCount,
      files: withLostTotals(version, content.files),
      ...compareMembers(version, content.files, load),
    });
    found.isUnlike = sharesNoField(version, content);
    if (!current?.table.ownedKeys) return found;
    const options = { run: 0, sparesHandMade: keepsLoadedRecords(current, content) };
    const { counts } = await mergeIntoRecords(
      workspace,
      structuredClone(within),
      dataset,
      current.table,
      content,
      options,
      job,
    );
    return { ...found, retires: counts.retiredRecords };
  } catch (error) {
    job.signal.throwIfAborted();
    return { ...found, problem: toProblem(error) };
  }
}

/** What a user should see before loading files, for a DTP or for their datasets alone. Changes nothing. */
export async function checkArrivals(workspace: Workspace, dtp: Dtp | undefined, loads: Load[], job: Job) {
  const manifest = await workspace.manifest();
  const arrivals: Arrival[] = [];
  for (const dataset of dtp ? inputsOf(dtp) : loads.map((load) => load.dataset)) {
    const load = loads.find((candidate) => candidate.dataset === dataset);
    const version = lastLoaded(findDataset(manifest, dataset)) ?? newestOf(manifest, dataset);
    // Queries are run afresh, and exceptions carry over from month to month, so neither needs a new file.
    if (!load && dtp && (queryFor(manifest, dtp, dataset) || (version && exceptionsOf(dtp).includes(dataset))))
      continue;
    arrivals.push({
      dataset,
      exists: !!version,
      replaced: !!load,
      previousRowCount: version?.table.rowCount,
      vanished: [],
      added: [],
      reordered: false,
      unchangedFiles: [],
      absentFiles: [],
      fewerFiles: 0,
      emptyFiles: [],
      copies: [],
      corrections: [],
      ...(load && (await describeLoad(workspace, manifest, dtp, load, job))),
    });
  }
  return arrivals;
}
