import { z } from 'zod';
import { count } from '../base/words';
import { findingLines } from '../findings/groups';
import { expectationSettings } from '../operations/expectations/settings';
import type { OperationAudit } from './audit';
import { groupsOf } from './audit';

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
  /** Errors in parts of the file that may have defined tests. While there are any, the project cannot pass. */
  faults: string[];
}

export interface TestResult extends Omit<Test, 'id' | 'settings' | 'fault'> {
  result: 'Passed' | 'Failed' | 'Error';
  message: string;
  seconds: number;
}

export function resultOf({ id, settings, fault, ...about }: Test, step: OperationAudit | undefined): TestResult {
  const result = step?.status === 'success' ? 'Passed' : step?.status === 'warning' ? 'Failed' : 'Error';
  const groups = groupsOf(step);
  const more = groups ? groups.count - groups.first.length : 0;
  const listed = groups ? [...findingLines(groups), ...(more > 0 ? [`and ${count(more)} more`] : [])] : [];
  const lines = step ? [...step.messages, ...listed] : [fault];
  return { ...about, result, message: lines.join('\n'), seconds: (step?.milliseconds ?? 0) / 1000 };
}
