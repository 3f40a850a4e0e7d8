import type { Format } from '../values/formats';

/** A question about an unsettled field whose notation decides the outcome. The user's answer is one of `choices`. */
export interface Question {
  dataset: string;
  field: string;
  cells: { line: number; text: string }[];
  choices: { format: Format; label: string }[];
  /** Whether a date pattern such as `DD.MM.YYYY` is an answer too. */
  takesPattern?: boolean;
}

declare module '../base/problem' {
  interface Problem {
    question?: Question;
  }
}
