// The answer that comes before dropped files are stored: the checks that they call for, and what the likeliest finds.

import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { planMembers } from '../query/read-dataset';
import { stem } from '../reading/file-names';
import { glimpse } from '../reading/glimpse';
import type { Upload } from '../reading/read-file';
import type { ReadOptions } from '../reading/settings';
import { counterOfAllRows, GUESSING } from '../suggestions/counter';
import { sampleFrom, samplesOf } from '../suggestions/sample';
import { bodyId } from '../tables/body';
import { fieldNames } from '../tables/table';
import { caveatsOn, copiesAmong } from './caveats';
import { addLoaded, readContent } from './loading';
import type { Version } from './manifest';
import { newest, newestOf, requireVersion } from './manifest';
import { readAhead, tableAhead } from './read-ahead';
import { freeDatasetName } from './renaming';
import { countSuggested, foreseenOf, suggest, wholesOf } from './suggested';
import type { Workspace } from './workspace';

export interface Dropped {
  /** Files that are not datasets yet. They are read under the names that adding them will give. */
  uploads?: Upload[];
  reading?: ReadOptions;
  /** Datasets that arrived with them, or shortly before. */
  datasets: string[];
}

/** Below this many bytes in all, a second pass costs less than foreseeing what the first should find. */
const WORTH_FORESEEING = 2e6;

/** A file that cannot be read is left out. Adding it will say why. */
async function unlessRefused<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error) =>
    error instanceof Refusal && error.problem.code !== 'cancelled' ? undefined : Promise.reject(error),
  );
}

/** Guesses the checks from a glimpse of the files, and starts the passes that will serve the likeliest. */
async function foresee(workspace: Workspace, uploads: Upload[], reading: ReadOptions, job: Job): Promise<void> {
  const reader = workspace.reader(job, false);
  const opening = uploads
    .flatMap((each) => planMembers([each], reading))
    .map(async ({ upload, layout, options }) => {
      const { plain } = (await unlessRefused(reader.open(upload, layout))) ?? {};
      if (!plain) return [];
      const bytes = await workspace.files.open(plain.file.file);
      return { name: stem(upload.name), table: tableAhead(plain, options), upload, bytes, file: plain.file };
    });
  const parts = (await Promise.all(opening)).flat();
  const sizeOf = (some: typeof parts) => some.reduce((sum, { bytes }) => sum + bytes.size, 0);
  if (sizeOf(parts) < WORTH_FORESEEING) return;

  const wholes = wholesOf(parts).sort((a, b) => sizeOf(a.parts) - sizeOf(b.parts));
  const samples = await Promise.all(
    wholes.map(async ({ name, parts: [{ table, bytes, file }] }) => {
      const { rows, run, rowCount } = await glimpse(bytes, file);
      return sampleFrom(name, { ...table, rowCount }, rows, run);
    }),
  );
  const guesses = (await suggest(GUESSING, wholes, samples, job)).map(({ settings }) => settings);
  const keys = [...new Set(guesses.flatMap((guess) => ('keys' in guess ? guess.keys : [])))];
  const likeliest = guesses[0] && ('keys' in guesses[0] ? { ...guesses[0], keys } : guesses[0]);
  for (const { name, parts: own } of wholes) {
    const side =
      likeliest?.target === name
        ? 'target'
        : likeliest && 'source' in likeliest && likeliest.source === name && 'source';
    const foresight = {
      foreseen: likeliest && side ? foreseenOf(likeliest, side) : undefined,
      isPassing: true,
      hashesKey: side === 'source',
    };
    await readAhead(
      workspace.services,
      reader,
      own.map(({ upload }) => upload),
      reading,
      foresight,
      job,
    );
  }
}

const isLocal = (version?: Version) => version && !version.table.remote;

/** With no `uploads`, a lone dataset is also held against the workspace's others. */
export async function firstLook(workspace: Workspace, { uploads = [], reading = {}, datasets }: Dropped, job: Job) {
  const draft = structuredClone({ ...(await workspace.manifest()), history: [] });
  const names = datasets.filter((name) => isLocal(newestOf(draft, name)));
  const tables = uploads.filter(({ name }) => !/\.(?:ya?ml|zip)$/i.test(name));
  await foresee(workspace, tables, reading, job);
  for (const upload of tables) {
    const content = await unlessRefused(readContent(workspace, [upload], reading, job, { isPassing: true }));
    if (!content) continue;
    names.push(freeDatasetName(draft, stem(upload.name)));
    await addLoaded(workspace, draft, names.at(-1) as string, content, job);
  }

  job.report({ label: 'Looking for checks' });
  const named = (name: string) => ({ ...requireVersion(draft, name), name });
  const copies = await copiesAmong(workspace.files, names.map(named));
  const wholes = wholesOf(names.filter((name) => !copies.has(name)).map(named));
  const others =
    uploads.length === 0 && wholes.length === 1
      ? draft.datasets.filter((each) => !names.includes(each.name) && isLocal(newest(each)))
      : [];
  const sampled = [
    ...wholes.map(({ name, parts: [{ table }] }) => ({ name, table })),
    ...others.map(({ name }) => named(name)),
  ];
  // Storing the files changes nothing here, so the look that follows it finds this answer.
  const key = [...names, ...others.map(({ name }) => name)].map((name) => {
    const { table, reading: own } = requireVersion(draft, name);
    return [name, table.bodies.map(bodyId), table.kept, fieldNames(table), own];
  });
  return workspace.remembered([key, names], async () => {
    const samples = await samplesOf(workspace.files, sampled);
    const suggestions = await suggest(counterOfAllRows(workspace.services, job), wholes, samples, job);
    const counted = suggestions[0] && (await unlessRefused(countSuggested(workspace, draft, suggestions[0], job)));
    return { suggestions, counted: counted ?? null, caveats: caveatsOn(wholes, copies) };
  });
}
export type FirstLook = Awaited<ReturnType<typeof firstLook>>;
