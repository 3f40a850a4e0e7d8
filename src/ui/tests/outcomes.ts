import { create } from 'zustand';
import type { Result } from '../../core/api/backend';
import type { Test } from '../../core/expectations/test';
import { act } from '../backend/act';

/** Each test's latest outcome while the page is open, by `keyOf`, so that editing a test clears it. */
export const useOutcomes = create<Record<string, Result<'runTest'> & { findAll?: boolean }>>(() => ({}));

export const keyOf = ({ id, settings }: Test): string =>
  JSON.stringify([
    id,
    Object.entries(settings ?? {})
      .filter(([, value]) => value !== undefined)
      .sort(),
  ]);

export const LOOKS = { Passed: 'success', Failed: 'warning', Error: 'error' } as const;

/** One test's Error does not stop the others. */
export const runTests = (tests: Test[], findAll?: boolean) =>
  act('Testing', async (job) => {
    for (const test of tests)
      useOutcomes.setState({ [keyOf(test)]: { ...(await job.call('runTest', { test, findAll })), findAll } });
  });
