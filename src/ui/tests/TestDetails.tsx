import { Button, Code, Group, Stack, Text, TextInput, Title } from '@mantine/core';
import { IconPlayerPlay, IconTrash } from '@tabler/icons-react';
import { useState } from 'react';
import { settingFacts } from '../../core/reports/report';
import { groupsOf } from '../../core/runs/audit';
import type { Test } from '../../core/runs/test';
import { act, tell } from '../backend/act';
import { call, refresh, useOverview } from '../backend/client';
import { SurroundingsContext } from '../dtp/forms/context';
import { ExpectationForm } from '../dtp/forms/ExpectationForm';
import { SideBySide } from '../run/SideBySide';
import { Verdict } from '../run/Verdict';
import { DownloadButton, IconButton, REPORTS } from '../shared/buttons';
import { Facts } from '../shared/Screen';
import { Notice } from '../shared/Status';
import { confirm } from '../shell/confirm';
import { LOOKS, runTests, useOutcomes } from './outcomes';

/** A project file's test, which is changed in that file. */
function Definition({ test: { settings, description, tags, testCase } }: { test: Test }) {
  const { first, second, ...rest } = settings ?? {};
  return (
    <>
      <Facts facts={settingFacts({ testCase, description, tags, ...rest })} />
      {[first, second].map(
        (side, at) =>
          side &&
          'query' in side && (
            <div key={at}>
              <Text c="dimmed">{`${at ? 'Second' : 'First'} query, on ${side.connection}`}</Text>
              <Code block style={{ whiteSpace: 'pre-wrap' }}>
                {side.query}
              </Code>
            </div>
          ),
      )}
    </>
  );
}

export function TestDetails({ saved, own }: { saved: Test; own: boolean }) {
  const [edited, setEdited] = useState(saved);
  const test = own ? edited : saved;
  const { outcome, isOutdated } = useOutcomes()(test);
  const fields = new Map(useOverview().datasets.map(({ name, versions }) => [name, versions.at(-1)?.fields ?? []]));
  const edit = (part: Partial<Test>) => {
    setEdited({ ...test, ...part });
    call('saveTest', { test: { ...test, ...part } })
      .then(refresh)
      .catch(tell);
  };
  const remove = async () =>
    (await confirm({ title: `Delete ${test.name}?`, text: 'No dataset changes.', verb: 'Delete' })) &&
    act('Deleting', (job) => job.call('deleteTest', { id: test.id }));
  const { settings } = test;
  const { result, step, preview } = outcome ?? {};
  return (
    <section aria-label="Test">
      <Group gap={8} wrap="nowrap">
        <Title order={2} flex={1} className="wrap">
          {test.name}
        </Title>
        {groupsOf(step) && !outcome?.findAll && <Button onClick={() => runTests([test], true)}>Find all</Button>}
        {preview && outcome?.findAll && groupsOf(step) && (
          <DownloadButton
            label="Download report"
            formats={REPORTS}
            make={(job, format = 'csv') => job.call('report', { audit: preview, format })}
          />
        )}
        <Button leftSection={<IconPlayerPlay size={14} />} onClick={() => runTests([test])}>
          Run test
        </Button>
        {own && <IconButton icon={IconTrash} label="Delete test" onClick={remove} />}
      </Group>
      {result ? (
        <Verdict
          large
          status={LOOKS[result.result]}
          messages={step?.messages ?? result.message.split('\n')}
          step={step}
        />
      ) : (
        test.fault && <Verdict status="error" messages={test.fault.split('\n')} />
      )}
      {isOutdated && <Notice status="info">Its data has changed since it last ran. Run it again.</Notice>}
      {step && preview && <SideBySide audit={preview} step={step} />}
      {own && settings ? (
        <Stack gap={12} maw={620}>
          <Group grow gap={10}>
            <TextInput label="Suite" value={test.suite} onChange={(event) => edit({ suite: event.target.value })} />
            <TextInput label="Name" value={test.name} onChange={(event) => edit({ name: event.target.value })} />
          </Group>
          <SurroundingsContext value={{ fields, versions: new Map(), parameters: [] }}>
            <ExpectationForm value={settings} change={(part) => edit({ settings: { ...settings, ...part } })} />
          </SurroundingsContext>
        </Stack>
      ) : (
        <Definition test={test} />
      )}
    </section>
  );
}
