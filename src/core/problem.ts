import type { Format } from './fields/formats';

/** An unsettled field whose reading decides the outcome. The user's answer is one of `choices`. */
export interface Question {
  dataset: string;
  field: string;
  cells: { line: number; text: string }[];
  choices: { format: Format; label: string }[];
  /** Whether a date pattern such as `DD.MM.YYYY` is an answer too. */
  takesPattern?: boolean;
}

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

/** Every error that reaches a user. Plain data, so that it crosses workers and HTTP and is stored in audits. */
export interface Problem {
  code: ProblemCode;
  message: string;
  place?: Place;
  question?: Question;
  /** The fields of `place.dataset` whose repeats Delete Multiple Keys would remove. */
  repeatedKey?: string[];
  /** What `place.dataset` could start from: `loaded`, or the names of DTPs. */
  starts?: string[];
  /** Technical cause, never the headline. */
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
  return {
    code: 'internal',
    message: 'Something unexpected went wrong. Nothing was changed.',
    detail: errorText(error),
  };
}
