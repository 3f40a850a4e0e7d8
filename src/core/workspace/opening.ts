import { z } from 'zod';
import { Refusal } from '../base/problem';
import type { FileId } from '../base/store';
import { type Audit, audit } from '../runs/audit';
import { upgradedStep } from './earlier-audits';
import { formatOf, WORKSPACE_FORMAT } from './format';
import { type Manifest, manifest } from './manifest';

/** A stored audit of any release. */
export function parseAudit(bytes: Uint8Array): Audit {
  const stored = JSON.parse(new TextDecoder().decode(bytes));
  return audit.parse({ ...stored, operations: stored.operations.map(upgradedStep) });
}

/** A stored manifest of any format, as one of the newest. `read` gives a file that it names. */
export async function parseManifest(
  what: string,
  text: string,
  read: (file: FileId) => Promise<Uint8Array>,
): Promise<Manifest> {
  try {
    const stored = JSON.parse(text);
    if (formatOf(what, stored, WORKSPACE_FORMAT) === WORKSPACE_FORMAT) return manifest.parse(stored);
    return await (await import('./migration')).fromFormat1(stored, async (file) => parseAudit(await read(file)));
  } catch (error) {
    if (!(error instanceof SyntaxError || error instanceof z.ZodError)) throw error;
    const detail = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    throw new Refusal('storage', `${what} is damaged and cannot be opened. It was left untouched.`, { detail });
  }
}
