import { create } from 'zustand';
import type { Result } from '../../core/api/backend';
import type { Overview } from '../../core/api/overview';
import { datasetsOfTest, type Test } from '../../core/runs/test';
import { act } from '../backend/act';
import { useOverview, useWorkspace } from '../backend/client';

type Outcome = Result<'runTest'> & {
  findAll?: boolean;
  /** The settings and the versions of datasets that it is true of. */
  settings: string;
  inputs: string;
};

/** Each test's latest outcome while the page is open, by the test's id. */
const useLatest = create<Record<string, Outcome>>(() => ({}));

const settingsOf = ({ settings = {} }: { settings?: object }) =>
  JSON.stringify(
    Object.entries(settings)
      .filter(([, value]) => value !== undefined)
      .sort(),
  );

const inputsOf = (test: Test, datasets: Overview['datasets'] = []) =>
  String(datasetsOfTest(test).map((name) => datasets.find((dataset) => dataset.name === name)?.versions.at(-1)?.id));

/** Gives a test's outcome, if that still holds. `isOutdated` says that it had one before its data changed. */
export function useOutcomes(): (test: Test) => { outcome?: Outcome; isOutdated: boolean } {
  const [latest, { datasets }] = [useLatest(), useOverview()];
  return (test) => {
    const outcome = latest[test.id]?.settings === settingsOf(test) ? latest[test.id] : undefined;
    const isOutdated = !!outcome && outcome.inputs !== inputsOf(test, datasets);
    return { outcome: isOutdated ? undefined : outcome, isOutdated };
  };
}

export const LOOKS = { Passed: 'success', Failed: 'warning', Error: 'error' } as const;

/** One test's Error does not stop the others. */
export const runTests = (tests: Test[], findAll?: boolean) =>
  act('Testing', async (job) => {
    for (const test of tests) {
      const about = {
        findAll,
        settings: settingsOf(test),
        inputs: inputsOf(test, useWorkspace.getState().overview?.datasets),
      };
      useLatest.setState({ [test.id]: { ...(await job.call('runTest', { test, findAll })), ...about } });
    }
  });
