import type { Job } from '../base/job';
import { Refusal } from '../base/problem';
import { type FileId, type Files, writeWhole } from '../base/store';
import { writeZip } from '../base/zip';
import { definitionOf } from '../operations/registry';
import { type Download, dataSheet, freeFileName, safeFileName, writeExport, writeReport } from '../reports/download';
import { type Report, signOffFacts } from '../reports/report';
import type { Dtp } from '../runs/dtp';
import { dayOf } from '../runs/runner';
import { LOG } from '../steps/log-name';
import { segmentsOf } from '../tables/body';
import { readRows, streamRows } from '../tables/rows';
import { fieldNames, type Table } from '../tables/table';
import { dtpToYaml } from './dtp-file';
import { readContent } from './loading';
import { emptyManifest, manifestFiles, requireRun, type Version } from './manifest';
import { checkedInputs } from './signing';
import type { Workspace } from './workspace';

/**
 * The parameters for the evidence's DTP file. The run's values become defaults, and `AS_OF` fixes the run's day, so
 * that the same exceptions count as expired.
 */
function parametersOf({ audit: { definition, parameters, started } }: Report): Dtp['parameters'] {
  const given = Object.entries(definition.parameters ?? {}).map(([name, { type }]) => [
    name,
    { type, default: parameters[name] },
  ]);
  const dated = definition.operations.some((step) => 'exceptions' in step && step.exceptions);
  return {
    ...(dated && { AS_OF: { type: 'date', default: dayOf(definition, parameters, started) } }),
    ...Object.fromEntries(given),
  };
}

function readMe({ title, audit, signed }: Report, withWorkspace: boolean): string {
  const lines = [
    `Evidence for ${title}`,
    '',
    `${audit.status}: ${audit.verdict}`,
    ...(signed ? signOffFacts(signed).map((fact) => fact.join(': ')) : ['This run has not been signed off.']),
    '',
    'report.html and report.xlsx state the audit, with the SHA-256 of each input file.',
    'inputs holds the files as they were loaded, accepted exceptions among them. dtp.yaml holds the operations.',
    ...(withWorkspace
      ? [
          'workspace holds the datasets that came from a query, an earlier run or an earlier release. inputs has a copy of each, to read.',
        ]
      : []),
    '',
    'To work the verdict out again, unpack this zip and run:',
    `  tieout run dtp.yaml${withWorkspace ? ' --workspace workspace' : ''}`,
  ];
  return `${lines.join('\r\n')}\r\n`;
}

async function haveSameRows(files: Files, one: Table, other: Table, job: Job): Promise<boolean> {
  const layoutOf = ({ bodies, fields }: Table) =>
    JSON.stringify([segmentsOf(bodies[0]), fields], (key, value) => (key === 'index' ? undefined : value));
  if (one.rowCount !== other.rowCount) return false;
  if (layoutOf(one) === layoutOf(other)) return true;
  for await (const rows of streamRows(files, one, job, 'Reading the files again')) {
    const theirs = await readRows(
      files,
      other,
      rows.map(({ number }) => number),
    );
    if (JSON.stringify(rows) !== JSON.stringify(theirs)) return false;
  }
  return true;
}

/**
 * Whether reading a version's files again gives the same table and the same warnings. If an earlier release loaded
 * them, it may have taken other lines for rows.
 */
async function readsAsBefore(workspace: Workspace, { files, reading, table }: Version, job: Job): Promise<boolean> {
  const now = await readContent(workspace, files, reading, job).catch(() => job.signal.throwIfAborted());
  if (
    !now ||
    files.some(({ lacksTotal }) => lacksTotal) ||
    now.files.some(
      (file, at) => (file.doubts && !files[at]?.doubts) || file.differences?.length !== files[at]?.differences?.length,
    )
  )
    return false;
  return (
    String(fieldNames(now.table)) === String(fieldNames(table)) && haveSameRows(workspace.files, now.table, table, job)
  );
}

/** One zip from which `tieout run` gives the run's verdict again. */
export async function writeEvidence(workspace: Workspace, report: Report, job: Job): Promise<Download> {
  const [{ files }, { audit }, manifest] = [workspace, report, await workspace.manifest()];
  if (audit.status === 'error' || audit.status === 'cancelled')
    throw new Refusal('settings', `Run ${audit.run} did not finish, so it has no verdict to give evidence of.`);
  if (report.undone) throw new Refusal('settings', `Run ${audit.run} was undone, so it gives no evidence.`);
  const inputs = await checkedInputs(workspace, manifest, requireRun(manifest, audit.run as number));
  const entries: { name: string; file: FileId }[] = [];
  const datasets: NonNullable<Dtp['datasets']> = {};
  const kept = { ...emptyManifest(), ledger: manifest.ledger, nextRun: audit.run as number };
  const folders = new Set<string>();
  for (const input of audit.inputs) {
    const version = inputs.get(input.dataset) as Version;
    if (version.table.remote)
      throw new Refusal(
        'settings',
        `The rows of ${input.dataset} stay on ${version.table.remote.connection}, so evidence could not hold them. The report states its query and the SQL that ran.`,
      );
    const folder = `inputs/${freeFileName(input.dataset, '', folders)}`;
    const settings = {
      read: Object.keys(input.reading).length ? input.reading : undefined,
      fields: audit.definition.datasets?.[input.dataset]?.fields,
    };
    if (version.loaded && version.files.length > 0 && !version.table.ownedKeys) {
      const taken = new Set<string>();
      const members = version.files.map(({ name, file }) => {
        const [, stem = name, extension = ''] = /^(.+?)\.(\w{1,8}(?:\.gz)?)$/.exec(name) ?? [];
        const path = `${folder}/${freeFileName(stem, extension, taken)}`;
        entries.push({ name: path, file });
        return path === `${folder}/${name}` ? path : { file: path, as: name };
      });
      datasets[input.dataset] = { files: members, ...settings };
      if (await readsAsBefore(workspace, version, job)) continue;
    }
    const copy = await writeExport(
      files,
      input.dataset,
      await dataSheet(files, version.table),
      version.table,
      undefined,
      job,
    );
    entries.push({ name: `${folder}/${copy.name}`, file: copy.file });
    const { query, run, previous, madeBy, restored, ...content } = version;
    kept.datasets.push({
      id: version.id,
      name: input.dataset,
      versions: [{ ...content, descendsFrom: [], sources: {} }],
      nextVersion: version.number + 1,
    });
    if (input.dataset !== LOG) datasets[input.dataset] = settings;
  }

  const withWorkspace =
    kept.datasets.length > 0 ||
    audit.definition.operations.some((step) => !step.disabled && definitionOf(step).needsWorkspace);
  if (withWorkspace) {
    for (const file of manifestFiles(kept)) kept.digests[file] = await files.sha256(file);
    entries.push({ name: 'workspace/workspace.json', file: await writeWhole(files, JSON.stringify(kept)) });
    for (const file of manifestFiles(kept)) entries.push({ name: `workspace/files/${file}`, file });
  }
  const front = [
    { name: 'README.txt', file: await writeWhole(files, readMe(report, withWorkspace)) },
    {
      name: 'dtp.yaml',
      file: await writeWhole(files, dtpToYaml({ ...audit.definition, parameters: parametersOf(report), datasets })),
    },
    { name: 'report.html', file: (await writeReport(files, report, 'html', job)).file },
    { name: 'report.xlsx', file: (await writeReport(files, report, 'xlsx', job)).file },
  ];
  return {
    name: safeFileName(`Evidence for ${report.title}`, 'zip'),
    file: await writeZip(files, [...front, ...entries], job),
  };
}
