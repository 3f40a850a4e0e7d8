import { Box, Button, Group, Menu, Tabs } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import { IconArrowBackUp, IconArrowForwardUp, IconFileImport, IconPlayerPlay } from '@tabler/icons-react';
import { useState } from 'react';
import { exceptionsOf } from '../../core/workspace/dtps';
import type { SavedDtp } from '../../core/workspace/manifest';
import { useOverview } from '../backend/client';
import { allSaved, useLatest } from '../backend/unsaved';
import { addFiles, isData } from '../home/arrivals';
import { openNewDtp } from '../home/starting';
import { go, paths } from '../paths';
import { RunList } from '../run/RunList';
import { runDtp } from '../run/run-dtp';
import { download, IconButton, MoreMenu } from '../shared/buttons';
import { ParameterInputs } from '../shared/ParameterInputs';
import { pickFiles } from '../shared/pick-files';
import { Rename } from '../shared/Rename';
import { Blank, Body, Part, Screen } from '../shared/Screen';
import { Trend } from '../shared/Trend';
import { useDroppedFiles } from '../shell/dropping';
import { CAN_BE_TAKEN_BACK, remove } from '../shell/removing';
import { type Edit, editDtp, useUndo } from './edits';
import { lacksMatchingFields } from './forms/Candidates';
import { Memory } from './Memory';
import NewFiles from './NewFiles';
import { Operations } from './Operations';
import { Parameters } from './Parameters';

/** `place` is a tab, or the number of an operation. */
function Editor({ saved, place }: { saved: SavedDtp; place: string }) {
  const tab = ['parameters', 'history'].includes(place) ? place : 'operations';
  const { id } = saved;
  const { dtp, values } = useLatest(saved);
  const edit: Edit = (change) => editDtp(id, change);
  const { undo, redo } = useUndo(id);
  useHotkeys([
    ['mod+Z', () => undo?.()],
    ['mod+shift+Z', () => redo?.()],
    ['mod+Y', () => redo?.()],
  ]);
  const runs = useOverview().runs.filter(({ dtpId }) => dtpId === id);
  const [files, setFiles] = useState<File[]>();
  const [renaming, setRenaming] = useState(false);
  const [running, setRunning] = useState(false);
  const receive = (dropped: File[]) =>
    dtp.operations.length && dropped.every(isData) ? setFiles(dropped) : addFiles(dropped);
  useDroppedFiles(receive);

  const run = async () => {
    setRunning(true);
    await runDtp({ dtp: id });
    setRunning(false);
  };
  const removeDtp = () =>
    remove(
      { method: 'deleteDtp', request: { id } },
      `Delete ${dtp.name}?`,
      () => `Its datasets, runs and reports stay. ${CAN_BE_TAKEN_BACK}`,
      () => go('/'),
    );
  const exportDtp = (withExceptions?: boolean) =>
    download((job) => allSaved().then(() => job.call('exportDtp', { id, withExceptions })));
  const copy = () =>
    openNewDtp('Copying the DTP', (job) => allSaved().then(() => job.call('addDtp', { dtp, copyOf: id })));
  const actions = (
    <>
      <Group gap={0} wrap="nowrap">
        <IconButton icon={IconArrowBackUp} label="Undo edit" disabled={!undo} onClick={() => undo?.()} data-repeats />
        <IconButton
          icon={IconArrowForwardUp}
          label="Redo edit"
          disabled={!redo}
          onClick={() => redo?.()}
          data-repeats
        />
      </Group>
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
        <Menu.Item onClick={() => exportDtp()}>Export as YAML</Menu.Item>
        {exceptionsOf(dtp).length > 0 && (
          <Menu.Item onClick={() => exportDtp(true)}>Export with its accepted exceptions (zip)</Menu.Item>
        )}
        <Menu.Item onClick={copy}>Make a copy</Menu.Item>
        <Menu.Item onClick={removeDtp}>Delete…</Menu.Item>
      </MoreMenu>
    </>
  );
  return (
    <Screen title={dtp.name} about="DTP · changes are saved as you make them" actions={actions}>
      {Object.keys(dtp.parameters ?? {}).length > 0 && (
        <Box px={24} py={8} flex="none" style={{ borderBottom: '1px solid var(--line)' }}>
          <ParameterInputs saved={saved} />
        </Box>
      )}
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
              saved={{ id, dtp, values }}
              edit={edit}
              running={running || !!files}
              first={Math.max(0, Number.parseInt(place, 10) - 1 || 0)}
            />
          )}
          {tab === 'parameters' && (
            <Body width={760}>
              <Parameters dtp={dtp} edit={edit} />
              <Memory id={id} dtp={dtp} />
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
