import { Button, Code, Menu, Stack, Text } from '@mantine/core';
import { IconArrowBackUp, IconPencil, IconSignature } from '@tabler/icons-react';
import { useState } from 'react';
import type { Result } from '../../core/api/backend';
import type { RunSummary } from '../../core/api/overview';
import { hasKeys } from '../../core/findings/presentation';
import { type Operation, takesExceptions } from '../../core/operations/registry';
import { operationTitle, settingFacts } from '../../core/reports/report';
import { type Audit, engineOf, inputNotes, openFindings } from '../../core/runs/audit';
import type { SavedDtp } from '../../core/workspace/manifest';
import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { editDtp } from '../dtp/edits';
import NewFiles from '../dtp/NewFiles';
import { addFiles, isData } from '../home/arrivals';
import { go, paths } from '../paths';
import { ExportButton, MoreMenu, ReportButton } from '../shared/buttons';
import { Blank, Body, Facts, Part, Screen } from '../shared/Screen';
import { ProblemNotice } from '../shared/Status';
import { duration, when } from '../shared/when';
import { useDroppedFiles } from '../shell/dropping';
import { CAN_BE_TAKEN_BACK, remove, takeBack } from '../shell/removing';
import { AcceptDialog } from './AcceptDialog';
import { AuditTable } from './AuditTable';
import { Findings } from './Findings';
import { FollowUp } from './FollowUp';
import { Inputs } from './Inputs';
import { Results } from './Results';
import type { Mend } from './remedies';
import { runDtp } from './run-dtp';
import { downloadEvidence, SignDialog } from './SignOff';
import { SplitDialog, splitFields } from './SplitDialog';
import { BaselinePicker, Standing } from './Standing';
import { Verdict } from './Verdict';

const shapeOf = (operation?: Operation) => JSON.stringify({ ...operation, id: undefined });

function Details({ run, audit, now }: { run: RunSummary; audit: Audit; now: Result<'runNow'> }) {
  const saved = useOverview().dtps.find(({ id }) => id === run.dtpId);
  const [chosen, choose] = useState<number>();
  const [accepting, setAccepting] = useState(false);
  const steps = audit.operations;
  const decisive =
    steps.find(({ status }) => status === audit.status && status !== 'success') ??
    steps.find(({ anomalies }) => anomalies.some(({ count }) => count)) ??
    steps.at(-1);
  const step = steps.find(({ index }) => index === chosen) ?? decisive;
  if (!step) return null;
  const table = (
    <Part title="Audit">
      <AuditTable steps={steps} current={step} onChoose={choose} />
    </Part>
  );
  const alone = steps.length === 1;
  const sets = openFindings(step);
  const isUnedited = saved && shapeOf(saved.dtp.operations[step.index]) === shapeOf(now.operations[step.index]);
  /** Runs again with the same files and values. */
  const rerun = ({ id, dtp }: SavedDtp, mend: Mend) => {
    const values = Object.entries(audit.parameters).filter(([name]) => dtp.parameters?.[name]);
    return runDtp({ dtp: id, edited: mend(dtp), again: run.number, parameters: Object.fromEntries(values) });
  };
  const preview = (of: SavedDtp, mend: Mend) => {
    // The editor would preview the files from before.
    if (now.unsaved.length > 0) return rerun(of, mend);
    editDtp(of.id, mend);
    go(paths.dtp(of.id, String(step.index + 1)));
  };
  // Accepting runs the DTP again, which an undone run or one on last month's files does not stand for.
  const isCurrent = !run.undone && !run.replaced;
  const mayAccept = saved && isCurrent && takesExceptions(step.settings);
  const findings = (sets.length ? sets : [undefined]).map((found, set) => (
    <Stack key={`${step.index} ${set}`} gap={12} display={sets.length > 1 ? undefined : 'contents'}>
      {sets.length > 1 && !!found?.count && found.source && (
        <Text fw={500}>
          {found.keyFields.join(', ')} in {found.source}
        </Text>
      )}
      <Findings
        id={run.number}
        audit={audit}
        step={step}
        set={set}
        onMend={isUnedited ? (mend) => preview(saved, mend) : undefined}
        onAccept={mayAccept ? () => setAccepting(true) : undefined}
      />
    </Stack>
  ));
  return (
    <>
      <Verdict
        large
        status={audit.status}
        messages={[
          audit.verdict,
          ...(alone ? step.messages.slice(1) : []),
          ...(decisive?.problem ? [] : inputNotes(audit)),
        ]}
        step={decisive}
        action={alone && <FollowUp step={step} />}
        onMend={saved && ((mend) => rerun(saved, mend))}
      />
      <Standing run={run} audit={audit} unsaved={now.unsaved} />
      {accepting && saved && (
        <AcceptDialog
          findings={{ audit: run.number, operation: step.index, set: 0 }}
          saved={saved}
          hasAmount={!!step.anomalies[0]?.amounts}
          onClose={() => setAccepting(false)}
        />
      )}
      {steps.some(({ anomalies }) => anomalies.some(hasKeys)) && <BaselinePicker run={run} />}
      {alone ? findings : table}
      {alone ? (
        table
      ) : (
        <Part title={operationTitle(step)} hint={step.messages.join(' ')} actions={<FollowUp step={step} />}>
          {findings}
        </Part>
      )}
      <Results run={run.number} audit={audit} />
      <Part title="Settings" hint={alone ? undefined : operationTitle(step)}>
        <Facts
          facts={[
            ...settingFacts(step.settings),
            ['Ran on', engineOf(step)],
            ...Object.entries(audit.parameters).map(([name, value]): [string, string] => [`Parameter ${name}`, value]),
          ]}
        />
        {step.sql.length > 0 && (
          <details>
            <summary className="muted">SQL that was run</summary>
            <Code block mt={8} style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
              {step.sql.join(';\n\n')}
            </Code>
          </details>
        )}
      </Part>
      {audit.inputs.length > 0 && <Inputs audit={audit} names={now.names} />}
    </>
  );
}

function Run({ run }: { run: RunSummary }) {
  const { dtps, datasets, history } = useOverview();
  const gesture = history.find((done) => done.run === run.number && done.changesData && !done.whyNot);
  const hasDtp = dtps.some(({ id }) => id === run.dtpId);
  const version = JSON.stringify([datasets.map(({ name }) => name), dtps.find(({ id }) => id === run.dtpId)]);
  const { data: now } = useQuery('runNow', { run: run.number }, { version, keep: true });
  const [files, setFiles] = useState<File[]>();
  useDroppedFiles((dropped) => (hasDtp && dropped.every(isData) ? setFiles(dropped) : addFiles(dropped)));
  const { data: audit, problem } = useQuery('audit', { audit: run.number });
  const [dialog, open] = useState<'sign' | 'split'>();
  const results = audit?.results ?? [];
  const finished = run.status === 'success' || run.status === 'warning';
  const fields = audit ? splitFields(audit) : [];
  const removeRun = () =>
    remove(
      { method: 'deleteRuns', request: { runs: [run.number] } },
      `Delete run ${run.number}?`,
      () => `Its audit and report go. No dataset changes. ${CAN_BE_TAKEN_BACK}`,
      () => go('/runs'),
    );
  const [result] = results.length === 1 ? results : [];
  const actions = (
    <>
      {gesture && (
        <Button leftSection={<IconArrowBackUp size={15} />} onClick={() => takeBack(gesture, false)}>
          Undo
        </Button>
      )}
      {hasDtp && (
        <Button leftSection={<IconPencil size={15} />} onClick={() => go(paths.dtp(run.dtpId))}>
          Edit DTP
        </Button>
      )}
      {finished && !run.signed && !run.undone && (
        <Button leftSection={<IconSignature size={15} />} onClick={() => open('sign')}>
          Sign off
        </Button>
      )}
      {(finished || run.hasReport) && (
        <ReportButton run={run.number} hasRows={run.hasReport} primary={run.status === 'warning'}>
          {fields.length > 0 && <Menu.Item onClick={() => open('split')}>One report each: split by a field…</Menu.Item>}
          {finished && !run.undone && (
            <Menu.Item onClick={() => downloadEvidence(run.number)}>Evidence: inputs, DTP and report</Menu.Item>
          )}
        </ReportButton>
      )}
      {result && (
        <ExportButton
          label="Download result"
          table={{ audit: run.number, dataset: result.dataset }}
          title={result.dataset}
          primary={run.status === 'success'}
        />
      )}
      <MoreMenu label="More for this run">
        <Menu.Item disabled={!!run.signed} onClick={removeRun}>
          Delete…
        </Menu.Item>
      </MoreMenu>
    </>
  );
  return (
    <Screen
      title={run.dtp}
      about={`Run ${run.number} · ${when(run.started)}${audit ? ` · ${duration(audit.milliseconds)}` : ''}`}
      actions={actions}
    >
      <Body>
        {problem && <ProblemNotice problem={problem} />}
        {audit && now && <Details run={run} audit={audit} now={now} />}
      </Body>
      {files && (
        <NewFiles
          id={run.dtpId}
          files={files}
          mayBeUnrelated
          unsaved={now?.unsaved}
          onClose={() => setFiles(undefined)}
        />
      )}
      {dialog === 'sign' && <SignDialog run={run.number} outdated={run.outdated} onClose={() => open(undefined)} />}
      {dialog === 'split' && <SplitDialog run={run.number} fields={fields} onClose={() => open(undefined)} />}
    </Screen>
  );
}

export default function RunScreen({ params }: { params: { number: string } }) {
  const run = useOverview().runs.find(({ number }) => number === Number(params.number));
  return run ? <Run run={run} /> : <Blank title="This run is not in the workspace" text="It may have been deleted." />;
}
