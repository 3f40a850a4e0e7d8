import { Button, Code, Menu, SimpleGrid, Stack, Text } from '@mantine/core';
import { IconArrowBackUp, IconPencil, IconSignature } from '@tabler/icons-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { RunSummary } from '../../core/api/overview';
import { definitionOf } from '../../core/operations/registry';
import { howRead } from '../../core/reading/account';
import { operationTitle, settingFacts } from '../../core/reports/report';
import { type Audit, engineOf, openFindings } from '../../core/runs/audit';
import { plural } from '../../core/words';
import type { SavedDtp } from '../../core/workspace/manifest';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { go, paths } from '../paths';
import { ExportButton, MoreMenu, ReportButton } from '../shared/buttons';
import { Blank, Body, Facts, Part, Screen } from '../shared/Screen';
import { Notice, ProblemNotice } from '../shared/Status';
import { duration, when } from '../shared/when';
import { confirm } from '../shell/confirm';
import { AcceptDialog } from './AcceptDialog';
import { AuditTable } from './AuditTable';
import { Findings } from './Findings';
import { OtherWay } from './OtherWay';
import { Results } from './Results';
import type { Mend } from './remedies';
import { runDtp } from './run-dtp';
import { downloadEvidence, SignDialog, Signed } from './SignOff';
import { SplitDialog, splitFields } from './SplitDialog';
import { Verdict } from './Verdict';

function Inputs({ audit }: { audit: Audit }) {
  return (
    <Part title="Inputs">
      <SimpleGrid cols={{ base: 1, lg: 2 }} spacing={12}>
        {audit.inputs.map(({ dataset, version, rowCount, files, query }) => (
          <Stack key={dataset} className="card" p={12} gap={8}>
            <Text className="wrap">
              <Link href={paths.dataset(dataset)}>{dataset}</Link>{' '}
              <span className="muted">
                version {version}, {rowCount === undefined ? 'on Trino' : plural(rowCount, 'row')}
              </span>
            </Text>
            {query && (
              <Text size="xs" c="dimmed" className="wrap">
                From {query.connection}: {query.query}
              </Text>
            )}
            {files.map((file) => (
              <Text key={file.name} size="xs" c="dimmed" className="wrap">
                {file.name}: {howRead(file)}. {file.notes.join(' ')}
                <br />
                SHA-256 {file.sha256}
              </Text>
            ))}
          </Stack>
        ))}
      </SimpleGrid>
    </Part>
  );
}

function Details({ run, audit }: { run: RunSummary; audit: Audit }) {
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
  const current =
    saved &&
    JSON.stringify(saved.dtp.operations[step.index]) === JSON.stringify(audit.definition.operations[step.index])
      ? saved
      : undefined;
  const preview = async ({ id, dtp }: SavedDtp, mend: Mend) => {
    await act('Saving', (job) => job.call('saveDtp', { id, dtp: mend(dtp) }));
    go(paths.dtp(id, String(step.index + 1)));
  };
  const takesExceptions = saved && 'exceptions' in definitionOf(step.settings).settings.shape;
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
        onMend={current && ((mend) => preview(current, mend))}
        onAccept={takesExceptions ? () => setAccepting(true) : undefined}
      />
    </Stack>
  ));
  return (
    <>
      <Verdict
        large
        status={audit.status}
        messages={[audit.verdict, ...(alone ? step.messages.slice(1) : [])]}
        step={decisive}
        action={alone && <OtherWay step={step} />}
        onMend={
          saved &&
          ((mend) =>
            runDtp(saved.id, audit.parameters, (job) => job.call('saveDtp', { id: saved.id, dtp: mend(saved.dtp) })))
        }
      />
      {run.signed && <Signed run={run.number} signed={run.signed} />}
      {audit.inputs
        .filter(({ warnings }) => warnings?.length)
        .map(({ dataset, warnings }) => (
          <Notice key={dataset} status="warning">
            {dataset}: {warnings?.join(' ')}
          </Notice>
        ))}
      {accepting && (
        <AcceptDialog
          findings={{ audit: run.number, operation: step.index, set: 0 }}
          dtpId={run.dtpId}
          hasAmount={!!step.anomalies[0]?.amounts}
          parameters={audit.parameters}
          onClose={() => setAccepting(false)}
        />
      )}
      {run.undone && <Notice status="info">This run was undone: every dataset is as it was before it.</Notice>}
      {alone ? findings : table}
      {alone ? (
        table
      ) : (
        <Part title={operationTitle(step)} hint={step.messages.join(' ')} actions={<OtherWay step={step} />}>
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
      {audit.inputs.length > 0 && <Inputs audit={audit} />}
    </>
  );
}

function Run({ run }: { run: RunSummary }) {
  const { dtps, undoable } = useOverview();
  const { data: audit, problem } = useQuery('audit', { audit: run.number });
  const [dialog, open] = useState<'sign' | 'split'>();
  const results = audit?.results ?? [];
  const finished = run.status === 'success' || run.status === 'warning';
  const fields = audit ? splitFields(audit) : [];
  const remove = async () => {
    if (
      !(await confirm({
        title: `Delete run ${run.number}?`,
        text: 'Its audit and report go for good. No dataset changes.',
        verb: 'Delete',
      }))
    )
      return;
    go('/runs');
    act('Deleting', (job) => job.call('deleteRuns', { runs: [run.number] }));
  };
  const [result] = results.length === 1 ? results : [];
  const actions = (
    <>
      {undoable === run.number && (
        <Button
          leftSection={<IconArrowBackUp size={15} />}
          onClick={() => act('Undoing', (job) => job.call('undo', { run: run.number }))}
        >
          Undo
        </Button>
      )}
      {dtps.some(({ id }) => id === run.dtpId) && (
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
          {finished && (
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
        <Menu.Item disabled={!!run.signed} onClick={remove}>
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
        {audit && <Details run={run} audit={audit} />}
      </Body>
      {dialog === 'sign' && <SignDialog run={run.number} onClose={() => open(undefined)} />}
      {dialog === 'split' && <SplitDialog run={run.number} fields={fields} onClose={() => open(undefined)} />}
    </Screen>
  );
}

export default function RunScreen({ params }: { params: { number: string } }) {
  const run = useOverview().runs.find(({ number }) => number === Number(params.number));
  return run ? <Run run={run} /> : <Blank title="This run is not in the workspace" text="It may have been deleted." />;
}
