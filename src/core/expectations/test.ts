import { z } from 'zod';
import type { OperationAudit } from '../runs/audit';
import { count } from '../words';
import { differenceLines } from './failures';
import { expectationSettings } from './settings';

/** An expectation that stands on its own, on the Tests screen or in a project file. */
export const test = z.object({
  id: z.string(),
  suite: z.string(),
  name: z.string(),
  testCase: z.string().optional(),
  description: z.string().optional(),
  tags: z.array(z.string()).optional(),
  /** Absent where a project file asks for what cannot be done; `fault` then says what and where. */
  settings: expectationSettings.optional(),
  fault: z.string().optional(),
});
export type Test = z.infer<typeof test>;

export const datasetsOfTest = ({ settings }: Test): string[] =>
  [settings?.first, settings?.second].flatMap((side) => (side && 'dataset' in side ? side.dataset : []));

/** A project file's tests, and what it asks for that is not done. */
export interface ProjectTests {
  name: string;
  tests: Test[];
  notes: string[];
  /** Parts of the file that may have defined tests, so that the project cannot be said to pass. */
  faults: string[];
}

export interface TestResult extends Omit<Test, 'id' | 'settings' | 'fault'> {
  result: 'Passed' | 'Failed' | 'Error';
  message: string;
  seconds: number;
}

export function resultOf({ id, settings, fault, ...about }: Test, step: OperationAudit | undefined): TestResult {
  const result = step?.status === 'success' ? 'Passed' : step?.status === 'warning' ? 'Failed' : 'Error';
  const { differences } = step ?? {};
  const more = (differences?.count ?? 0) - (differences?.rows.length ?? 0);
  const listed = differences ? [...differenceLines(differences), ...(more > 0 ? [`and ${count(more)} more`] : [])] : [];
  const lines = step ? [...step.messages, ...listed] : [fault];
  return { ...about, result, message: lines.join('\n'), seconds: (step?.milliseconds ?? 0) / 1000 };
}
