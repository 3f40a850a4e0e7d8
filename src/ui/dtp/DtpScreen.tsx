import { Button, Menu, Tabs } from '@mantine/core';
import { IconFileImport, IconPlayerPlay } from '@tabler/icons-react';
import { useState } from 'react';
import type { SavedDtp } from '../../core/workspace/manifest';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { addFiles } from '../home/arrivals';
import { startDtp } from '../home/starting';
import { go, paths } from '../paths';
import { RunList } from '../run/RunList';
import { runDtp } from '../run/run-dtp';
import { download, MoreMenu } from '../shared/buttons';
import { pickFiles } from '../shared/pick-files';
import { Rename } from '../shared/Rename';
import { Blank, Body, Part, Screen } from '../shared/Screen';
import { Trend } from '../shared/Trend';
import { confirm } from '../shell/confirm';
import { useDroppedFiles } from '../shell/dropping';
import { lacksMatchingFields } from './forms/Candidates';
import { Memory } from './Memory';
import NewFiles from './NewFiles';
import { Operations } from './Operations';
import { Parameters } from './Parameters';
import { useDraft } from './use-draft';

/** `place` is a tab, or the number of an operation. */
function Editor({ saved, place }: { saved: SavedDtp; place: string }) {
  const tab = ['parameters', 'history'].includes(place) ? place : 'operations';
  const { id } = saved;
  const { dtp, edit, saved: allSaved } = useDraft(saved);
  const runs = useOverview().runs.filter(({ dtpId }) => dtpId === id);
  const [files, setFiles] = useState<File[]>();
  const [renaming, setRenaming] = useState(false);
  const [running, setRunning] = useState(false);
  const receive = (dropped: File[]) =>
    dtp.operations.length && !dropped.some(({ name }) => /\.ya?ml$/i.test(name))
      ? setFiles(dropped)
      : addFiles(dropped);
  useDroppedFiles(receive);

  const run = async () => {
    setRunning(true);
    await runDtp(id, undefined, allSaved);
    setRunning(false);
  };
  const remove = async () => {
    if (
      !(await confirm({ title: `Delete ${dtp.name}?`, text: 'Its datasets, runs and reports stay.', verb: 'Delete' }))
    )
      return;
    go('/');
    act('Deleting', (job) => job.call('deleteDtp', { id }));
  };
  const actions = (
    <>
      <Button leftSection={<IconFileImport size={15} />} onClick={() => pickFiles(receive)}>
        New files
      </Button>
      <Button
        variant="filled"
        leftSection={<IconPlayerPlay size={14} />}
        disabled={running || dtp.operations.length === 0 || dtp.operations.some(lacksMatchingFields)}
        onClick={run}
      >
        Run
      </Button>
      <MoreMenu label="More for this DTP">
        <Menu.Item onClick={() => setRenaming(true)}>Rename…</Menu.Item>
        <Menu.Item onClick={() => download((job) => allSaved().then(() => job.call('exportDtp', { id })))}>
          Export as YAML
        </Menu.Item>
        <Menu.Item onClick={() => startDtp('Copying the DTP', () => dtp)}>Make a copy</Menu.Item>
        <Menu.Item onClick={remove}>Delete…</Menu.Item>
      </MoreMenu>
    </>
  );
  return (
    <Screen title={dtp.name} about="DTP · changes are saved as you make them" actions={actions}>
      <Tabs
        value={tab}
        onChange={(next) => go(paths.dtp(id, next === 'operations' ? '' : (next ?? '')))}
        keepMounted={false}
        display="contents"
      >
        <Tabs.List px={8} style={{ flex: 'none' }}>
          <Tabs.Tab value="operations">Operations</Tabs.Tab>
          <Tabs.Tab value="parameters">Parameters</Tabs.Tab>
          <Tabs.Tab value="history">History</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value={tab} style={{ display: 'flex', flexDirection: 'column', flex: 1, minHeight: 0 }}>
          {tab === 'operations' && (
            <Operations
              id={id}
              dtp={dtp}
              edit={edit}
              running={running || !!files}
              first={Math.max(0, Number.parseInt(place, 10) - 1 || 0)}
            />
          )}
          {tab === 'parameters' && (
            <Body width={760}>
              <Parameters dtp={dtp} edit={edit} />
              <Memory dtp={dtp} edit={edit} />
            </Body>
          )}
          {tab === 'history' && (
            <Body>
              {runs.length > 1 && (
                <Part title="Anomalies by run">
                  <Trend runs={runs} most={30} height={90} step={24} />
                </Part>
              )}
              <RunList runs={runs} />
            </Body>
          )}
        </Tabs.Panel>
      </Tabs>
      {files && <NewFiles id={id} files={files} onClose={() => setFiles(undefined)} />}
      {renaming && (
        <Rename
          title="Rename the DTP"
          name={dtp.name}
          onClose={() => setRenaming(false)}
          onRename={(name) => edit((before) => ({ ...before, name }))}
        />
      )}
    </Screen>
  );
}

export default function DtpScreen({ params }: { params: { id: string; tab?: string } }) {
  const saved = useOverview().dtps.find(({ id }) => id === params.id);
  return saved ? (
    <Editor saved={saved} place={params.tab ?? ''} />
  ) : (
    <Blank title="This DTP is not in the workspace" text="It may have been deleted." />
  );
}
