import { extendsName } from '../../core/reading/file-names';
import type { Upload } from '../../core/reading/read-file';
import { mergeOptions, type ReadOptions } from '../../core/reading/settings';
import type { Load } from '../../core/workspace/manifest';
import type { Arrival, Vanished } from '../../core/workspace/next-month';

/** What the user has said about one dataset's new files. */
export interface Answers {
  intent?: Arrival['likely'];
  /** By `keyOf` the field that vanished: the header that it became, or null for none. */
  renames?: Record<string, string | null>;
  /** By a new file's name: the present file that it takes the place of, or null for none. */
  replaces?: Record<string, string | null>;
  /** Types, and choices on how to read the files. */
  read?: ReadOptions;
  /** Whether files that have none of the dataset's fields are meant for it. */
  isMeant?: boolean;
}

export const keyOf = ({ field, files }: Vanished): string => JSON.stringify([field, files]);

export function renamedTo(vanished: Vanished, { renames = {} }: Answers): string | undefined {
  const header = keyOf(vanished) in renames ? renames[keyOf(vanished)] : vanished.likely;
  return header && vanished.candidates.includes(header) ? header : undefined;
}

/** Absent while the user has yet to say. */
export const intentOf = ({ members, likely }: Arrival, { intent }: Answers): Arrival['likely'] =>
  members ? (intent ?? likely) : 'replace';

/** A corrected file is often named like the one before, with something added. */
export function replacedBy(
  { name }: Upload,
  { members = [] }: Arrival,
  { replaces = {} }: Answers,
): string | undefined {
  if (members.includes(name)) return name;
  if (Object.hasOwn(replaces, name)) return replaces[name] ?? undefined;
  return members.find((member) => extendsName(name, member));
}

export function answered(load: Load, arrival: Arrival | undefined, answers: Answers = {}): Load {
  if (!arrival) return load;
  const rename = arrival.vanished.flatMap((vanished) => {
    const from = renamedTo(vanished, answers);
    return from ? { from, to: vanished.field } : [];
  });
  const reading = mergeOptions(load.reading, { ...answers.read, rename });
  const replaces = load.uploads.flatMap((upload) => replacedBy(upload, arrival, answers) ?? []);
  return {
    ...load,
    ...(Object.keys(reading).length > 0 && { reading }),
    ...(intentOf(arrival, answers) === 'join' && { join: { replaces } }),
  };
}

export const blocksLoad = (arrival: Arrival, answers: Answers = {}): boolean =>
  !!arrival.problem || !intentOf(arrival, answers) || (!!arrival.isUnlike && !answers.isMeant);

export const blocksRun = (arrival: Arrival, answers: Answers = {}): boolean =>
  blocksLoad(arrival, answers) ||
  !(arrival.exists || arrival.replaced) ||
  arrival.vanished.some((vanished) => vanished.used && !renamedTo(vanished, answers));
