import { constants } from 'node:fs';
import { access, copyFile, rename, rm, stat } from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { Refusal } from '../../core/problem';
import type { Download } from '../../core/reports/download';
import { list } from '../../core/words';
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

/** Replaces the file in one step, so that a reader never sees half of it. */
export async function writeOutput(session: Session, { path }: Output<string>, { file }: Download): Promise<void> {
  const draft = `${path}.${file}.part`;
  try {
    await copyFile(session.store.path(file), draft);
    await rename(draft, path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code === 'EPERM' || code === 'EBUSY'
      ? new Refusal('file', `${path} cannot be replaced. Is it open in another program?`)
      : error;
  } finally {
    await rm(draft, { force: true });
  }
}

export async function checkOutput(session: Session, path: string): Promise<void> {
  const existing = await stat(path, { bigint: true }).catch(() => undefined);
  if (existing && !existing.isFile()) throw new Refusal('settings', `${path} is not a file that can be replaced.`);
  for (const input of session.inputs) {
    const { dev, ino } = (await stat(input, { bigint: true }).catch(() => undefined)) ?? {};
    if (existing && existing.dev === dev && existing.ino === ino)
      throw new Refusal('settings', `${path} is also an input, so it will not be written over. Choose another name.`);
  }
  await access(dirname(path), constants.W_OK).catch(() => {
    throw new Refusal('settings', `${path} cannot be written: its folder does not exist, or is read-only.`);
  });
}
