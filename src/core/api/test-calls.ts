import type { DatabaseQuery } from '../databases';
import { resultOf, type Test, type TestResult, test as testSchema } from '../expectations/test';
import type { Job } from '../job';
import { type ResultFormat, writeTestResults } from '../reports/test-results';
import { freeDatasetName, loadQuery } from '../workspace/loading';
import type { Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';
import { runCalls } from './run-calls';

export const testCalls = {
  /** The open project file's tests. Templates are expanded by running their queries. */
  projectTests: async (workspace: Workspace, _: object, job: Job) => (await workspace.project?.tests(job)) ?? null,

  saveTest: (workspace: Workspace, { test }: { test: Test }, job: Job) =>
    workspace.change(job, (draft) => {
      const at = draft.tests.findIndex(({ id }) => id === test.id);
      draft.tests[at < 0 ? draft.tests.length : at] = testSchema.parse(test);
    }),

  deleteTest: (workspace: Workspace, { id }: { id: string }, job: Job) =>
    workspace.change(job, (draft) => {
      draft.tests = draft.tests.filter((test) => test.id !== id);
    }),

  /** A test changes nothing, so it runs as a preview of one operation. */
  async runTest(workspace: Workspace, { test, findAll }: { test: Test; findAll?: boolean }, job: Job) {
    const { name, settings } = test;
    const operations = settings ? [{ operation: 'expectation' as const, name, ...settings, findAll }] : undefined;
    const previewed = operations && (await runCalls.preview(workspace, { id: '', dtp: { name, operations } }, job));
    const step = previewed?.audit.operations[0];
    return { result: resultOf(test, step), step, preview: previewed?.id };
  },

  testResults: async (
    workspace: Workspace,
    { results, format }: { results: TestResult[]; format: ResultFormat },
    job: Job,
  ) =>
    offer(workspace, {
      name: `Test results.${format === 'junit' ? 'xml' : format}`,
      file: await writeTestResults(workspace.store, results, format, job),
    }),

  /** Makes a dataset of a query's result, or with `again`, gives that dataset a new version. */
  addQuery: (
    workspace: Workspace,
    { name, query, again }: { name: string; query: DatabaseQuery; again?: boolean },
    job: Job,
  ) =>
    workspace.change(job, async (draft) => {
      const dataset = again ? name : freeDatasetName(draft, name.trim() || 'Query');
      await loadQuery(workspace, draft, dataset, query, job);
      return dataset;
    }),
};
