export interface Place {
  file?: string;
  line?: number;
  dataset?: string;
  field?: string;
  /** A formula's text, and the range of characters within it. */
  formula?: string;
  from?: number;
  to?: number;
}

export type ProblemCode =
  | 'file'
  | 'limit'
  | 'settings'
  | 'formula'
  | 'data'
  | 'unsettled'
  | 'database'
  | 'storage'
  | 'memory'
  | 'cancelled'
  | 'internal';

/**
 * Every error that reaches a user. It is plain data, so that it can cross workers and HTTP and be stored in audits.
 * Higher layers add the properties that hold their questions to the user, with `declare module`.
 */
export interface Problem {
  code: ProblemCode;
  message: string;
  place?: Place;
  /** The sheets of the workbook `place.file`. */
  sheets?: string[];
  /** The fields of `place.dataset` whose repeats Delete Multiple Keys would remove. */
  repeatedKey?: string[];
  /** What `place.dataset` could start from: `loaded`, or the names of DTPs. */
  starts?: string[];
  /** The technical cause. It is shown in addition to `message`, never in place of it. */
  detail?: string;
}

export class Refusal extends Error {
  readonly problem: Problem;

  constructor(code: ProblemCode, message: string, more: Omit<Problem, 'code' | 'message'> = {}) {
    super(message);
    this.problem = { code, message, ...more };
  }
}

export const errorText = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const isDiskFull = (error: unknown): boolean => {
  const { name, code } = (error ?? {}) as { name?: string; code?: unknown };
  return name === 'QuotaExceededError' || code === 'ENOSPC' || code === 'EDQUOT';
};

export function toProblem(error: unknown): Problem {
  if (error instanceof Refusal) return error.problem;
  if (error instanceof Error && error.name === 'AbortError') {
    return { code: 'cancelled', message: 'Cancelled. Nothing was changed.' };
  }
  if (isDiskFull(error)) {
    const message = 'The disk is full, so nothing was changed. Free some space, or delete old versions and runs.';
    return { code: 'storage', message };
  }
  const { code, path } = (error ?? {}) as { code?: unknown; path?: string };
  if (path && (code === 'EACCES' || code === 'EPERM' || code === 'EROFS'))
    return { code: 'storage', message: `${path} is read-only, or you have no permission for it. Nothing was changed.` };
  return {
    code: 'internal',
    message: 'Something unexpected went wrong. Nothing was changed.',
    detail: errorText(error),
  };
}
