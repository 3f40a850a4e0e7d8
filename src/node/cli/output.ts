import { constants, createReadStream, createWriteStream } from 'node:fs';
import { access, chmod, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Refusal } from '../../core/base/problem';
import { list } from '../../core/base/words';
import type { Download } from '../../core/reports/download';
import type { Session } from '../session';

/** A file to write, in the format that its extension picks. */
export interface Output<Format> {
  path: string;
  format: Format;
}

/** Checked before any work, so that a run is not committed and then found to have nowhere to report to. */
export async function planOutput<Format extends string>(
  session: Session,
  path: string,
  formats: readonly Format[],
  others: (string | undefined)[] = [],
): Promise<Output<Format>> {
  const extension = extname(path).slice(1).toLowerCase();
  const format = formats.find((known) => known === (extension === 'txt' ? 'csv' : extension));
  if (!format)
    throw new Refusal(
      'settings',
      `${path} must end in one of ${list(formats.map((known) => `.${known}`))}, which picks its format.`,
    );
  if (others.some((other) => other && resolve(other) === resolve(path)))
    throw new Refusal('settings', `${path} is named for two outputs.`);
  await checkOutput(session, path);
  return { path, format };
}

/** Where writing to a path ends up: a symbolic link is followed, even to a file that does not exist yet. */
async function destinationOf(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined);
  return link === undefined ? path : realpath(path).catch(() => resolve(dirname(path), link));
}

/**
 * Writes each file beside its place, and then moves them all in, so that a reader never sees half of one. A file that
 * is replaced keeps its permissions, and a new one is as private as the inputs were.
 */
export async function writeOutputs(session: Session, outputs: [Output<string>, Download][]): Promise<void> {
  const moves: [draft: string, path: string][] = [];
  let current = '';
  try {
    for (const [{ path }, { file }] of outputs) {
      current = await destinationOf(path);
      const [draft, before] = [`${current}.${file}.part`, await stat(current).catch(() => undefined)];
      moves.push([draft, current]);
      const mode = before ? 0o600 : session.store.mode;
      await pipeline(createReadStream(session.store.path(file)), createWriteStream(draft, { mode }));
      if (before) await chmod(draft, before.mode & 0o777);
    }
    for (const [draft, path] of moves) {
      current = path;
      await rename(draft, path);
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code === 'EPERM' || code === 'EBUSY'
      ? new Refusal('file', `${current} cannot be replaced. Is it open in another program?`)
      : error;
  } finally {
    for (const [draft] of moves) await rm(draft, { force: true });
  }
}

export const writeOutput = (session: Session, output: Output<string>, download: Download): Promise<void> =>
  writeOutputs(session, [[output, download]]);

export async function checkOutput(session: Session, path: string): Promise<void> {
  const existing = await stat(path, { bigint: true }).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Refusal('settings', `${path} is not a file that can be replaced.`);
  for (const input of session.inputs) {
    const { dev, ino } = (await stat(input, { bigint: true }).catch(() => undefined)) ?? {};
    if (existing && existing.dev === dev && existing.ino === ino)
      throw new Refusal('settings', `${path} is also an input, so it will not be written over. Choose another name.`);
  }
  await access(dirname(await destinationOf(path)), constants.W_OK).catch(() => {
    throw new Refusal('settings', `${path} cannot be written: its folder does not exist, or is read-only.`);
  });
}
