import type { Job } from '../job';
import { definitionOf } from '../operations/registry';
import { Refusal } from '../problem';
import { LOG } from '../references/log-name';
import { type Download, dataSheet, freeFileName, safeFileName, writeExport, writeReport } from '../reports/download';
import { type Report, signOffFacts } from '../reports/report';
import { dayOf } from '../runs/runner';
import { type FileId, writeWhole } from '../store';
import { writeZip } from '../zip';
import type { Dtp } from './dtp';
import { dtpToYaml } from './dtp-file';
import { emptyManifest, manifestFiles, requireRun, type Version } from './manifest';
import { checkedInputs } from './signing';
import type { Workspace } from './workspace';

/** The run's parameters as defaults, and its day, so that exceptions stand as they stood then. */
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
      ? ['workspace holds the datasets that came from a query or an earlier run. inputs has a copy of each, to read.']
      : []),
    '',
    'To work the verdict out again, unpack this zip and run:',
    `  tieout run dtp.yaml${withWorkspace ? ' --workspace workspace' : ''}`,
  ];
  return `${lines.join('\r\n')}\r\n`;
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
        `The rows of ${input.dataset} stay on Trino, so evidence could not hold them. The report states its query and the SQL that ran.`,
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
      continue;
    }
    const copy = await writeExport(
      files,
      input.dataset,
      await dataSheet(files, version.table),
      version.table.separator,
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
