import type { Job } from '../base/job';
import { toProblem } from '../base/problem';
import type { DatabaseQuery } from '../query/databases';
import { type ResultFormat, writeTestResults } from '../reports/test-results';
import { auditFiles, groupsOf } from '../runs/audit';
import { resultOf, type Test, type TestResult, test as testSchema } from '../runs/test';
import { loadQuery } from '../workspace/loading';
import { findDataset, lastLoaded } from '../workspace/manifest';
import { freeDatasetName } from '../workspace/renaming';
import { refreshQueries, tryOut } from '../workspace/running';
import type { Workspace } from '../workspace/workspace';
import { offer } from './dataset-calls';
import { reportOf } from './report-calls';

/** All the differences of a test that has more than its message lists. */
async function furtherRows(workspace: Workspace, preview: string | undefined, job: Job) {
  const groups = preview ? groupsOf((await workspace.audit(preview)).operations[0]) : undefined;
  return preview && groups && groups.count > groups.first.length
    ? (await reportOf(workspace, { audit: preview, causes: false }, job)).sections
    : [];
}

export const testCalls = {
  /** The open project file's tests. Templates are expanded by running their queries. */
  projectTests: async (workspace: Workspace, _: object, job: Job) => (await workspace.project?.tests(job)) ?? null,

  saveTest: (workspace: Workspace, { test }: { test: Test }, job: Job) =>
    workspace.change(job, { title: 'Edit tests', extends: true }, (draft) => {
      const at = draft.tests.findIndex(({ id }) => id === test.id);
      draft.tests[at < 0 ? draft.tests.length : at] = testSchema.parse(test);
    }),

  deleteTest: (workspace: Workspace, { id }: { id: string }, job: Job) =>
    workspace.change(job, { title: 'Delete a test' }, (draft) => {
      draft.tests = draft.tests.filter((test) => test.id !== id);
    }),

  /** A test changes nothing, so it runs as a preview of one operation, on what its datasets' queries give now. */
  async runTest(workspace: Workspace, { test, findAll }: { test: Test; findAll?: boolean }, job: Job) {
    const { name, settings } = test;
    if (!settings) return { result: resultOf(test, undefined) };
    const saved = {
      id: '',
      dtp: { name, operations: [{ operation: 'expectation' as const, name, ...settings, findAll }] },
    };
    const draft = structuredClone(await workspace.manifest());
    try {
      await refreshQueries(workspace, draft, saved, [], job);
    } catch (error) {
      job.signal.throwIfAborted();
      return { result: resultOf({ ...test, fault: toProblem(error).message }, undefined) };
    }
    const { audit } = await tryOut(workspace, draft, saved, undefined, job);
    job.signal.throwIfAborted();
    const [step] = audit.operations;
    return { result: resultOf(test, step), step, preview: workspace.hold(audit, auditFiles(audit), `test ${test.id}`) };
  },

  /** Each outcome is as `runTest` gave it. */
  async testResults(
    workspace: Workspace,
    { outcomes, format }: { outcomes: { result: TestResult; preview?: string }[]; format: ResultFormat },
    job: Job,
  ) {
    const all = [];
    for (const { result, preview } of outcomes)
      all.push({ result, sections: await furtherRows(workspace, preview, job) });
    return offer(workspace, {
      name: `Test results.${format === 'junit' ? 'xml' : format}`,
      file: await writeTestResults(workspace.files, all, format, job),
    });
  },

  /** Makes a dataset of a query's result, or with `again`, gives that dataset a new version and its DTPs the query. */
  addQuery: (
    workspace: Workspace,
    { name, query, again }: { name: string; query: DatabaseQuery; again?: boolean },
    job: Job,
  ) =>
    workspace.change(job, { title: `${again ? 'Refresh' : 'Add'} ${name.trim() || 'a query'}` }, async (draft) => {
      const dataset = again ? name : freeDatasetName(draft, name.trim() || 'Query');
      const isEdit = again && JSON.stringify(lastLoaded(findDataset(draft, name))?.query) !== JSON.stringify(query);
      await loadQuery(workspace, draft, dataset, query, job);
      for (const { dtp } of draft.dtps) {
        const own = dtp.datasets?.[dataset];
        if (own?.query !== undefined && isEdit) Object.assign(own, query);
      }
      return dataset;
    }),
};
