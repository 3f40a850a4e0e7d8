import { Button, Stack, Text, TextInput, UnstyledButton } from '@mantine/core';
import { useWindowEvent } from '@mantine/hooks';
import { IconPlayerPlay, IconPlus } from '@tabler/icons-react';
import { useState } from 'react';
import { newId } from '../../core/base/store';
import { count, looseName } from '../../core/base/words';
import type { ResultFormat } from '../../core/reports/test-results';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { go } from '../paths';
import { DownloadButton } from '../shared/buttons';
import { HOW_TO_CONNECT } from '../shared/QueryInput';
import { Blank, Screen } from '../shared/Screen';
import { Notice, ProblemNotice, StatusIcon } from '../shared/Status';
import { Waiting } from '../shared/Waiting';
import { LOOKS, runTests, useOutcomes } from './outcomes';
import { TestDetails } from './TestDetails';

const FORMATS: [ResultFormat, string][] = [
  ['xlsx', 'Excel'],
  ['junit', 'JUnit XML'],
  ['json', 'JSON'],
];

export default function TestsScreen({ params }: { params: { id?: string } }) {
  const { tests: own, datasets, connections, projectEdits } = useOverview();
  const {
    data: project,
    job,
    problem,
    retry,
  } = useQuery('projectTests', {}, { keep: true, version: String(projectEdits) });
  // The project file is edited in another window.
  useWindowEvent('focus', retry);
  const outcomeOf = useOutcomes();
  const [search, setSearch] = useState('');
  const all = [...(project?.tests ?? []), ...own];
  const shown = all.filter(({ suite, name, tags = [] }) =>
    [suite, name, ...tags].some((text) => looseName(text).includes(looseName(search))),
  );
  const current = all.find(({ id }) => id === params.id) ?? shown[0];
  const outcomes = shown
    .flatMap((test) => outcomeOf(test).outcome ?? [])
    .map(({ result, preview }) => ({ result, preview }));
  const results = outcomes.map(({ result }) => result);
  const tally = Object.keys(LOOKS).map(
    (wanted) => `${count(results.filter(({ result }) => result === wanted).length)} ${wanted}`,
  );

  const add = async () => {
    const [first, second] = [0, 1].map((at) => ({ dataset: datasets[at]?.name ?? '' }));
    const test = {
      id: newId(),
      suite: 'My tests',
      name: 'New test',
      settings: { expect: 'contains' as const, first: first ?? { dataset: '' }, second },
    };
    await act('Saving', (working) => working.call('saveTest', { test }));
    go(`/tests/${test.id}`);
  };
  const actions = (
    <>
      {results.length > 0 && (
        <DownloadButton
          label="Download results"
          formats={FORMATS}
          make={(working, format = 'xlsx') => working.call('testResults', { outcomes, format })}
        />
      )}
      <Button leftSection={<IconPlus size={15} />} onClick={add}>
        New test
      </Button>
      <Button
        variant="filled"
        leftSection={<IconPlayerPlay size={14} />}
        disabled={shown.length === 0}
        onClick={() => runTests(shown)}
      >
        {search ? 'Run these' : 'Run all'}
      </Button>
    </>
  );
  const notes = [...(project?.faults ?? []), ...(project?.notes ?? [])];
  return (
    <Screen
      title="Tests"
      about={[project?.name, results.length > 0 && tally.join(', ')].filter(Boolean).join(' · ')}
      actions={actions}
    >
      {(job || problem || notes.length > 0) && (
        <Stack px={24} py={job ? 0 : 10} gap={8}>
          {job && <Waiting job={job} title="Opening the project" />}
          {problem && <ProblemNotice problem={problem} />}
          {notes.length > 0 && (
            <Notice status={project?.faults.length ? 'error' : 'warning'}>
              {notes.map((note) => (
                <div key={note}>{note}</div>
              ))}
            </Notice>
          )}
        </Stack>
      )}
      {!job && all.length === 0 && (
        <Blank
          order={2}
          title="No tests yet"
          text={`A test says what you expect of a dataset or query: that it contains or matches another, is empty, or has so many rows. ${connections.length ? '' : HOW_TO_CONNECT}`}
        />
      )}
      {all.length > 0 && (
        <div className="editor" style={{ gridTemplateColumns: 'clamp(220px, 24%, 320px) minmax(0, 1fr)' }}>
          <nav aria-label="Tests" style={{ paddingInline: 16, gap: 12 }}>
            <TextInput
              type="search"
              aria-label="Filter tests"
              placeholder="Suite, name or tag"
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
            {[...Map.groupBy(shown, ({ suite }) => suite)].map(([suite, tests]) => (
              <div key={suite}>
                <Text size="xs" c="dimmed" fw={500} px={8} mb={2} className="wrap">
                  {suite}
                </Text>
                {tests.map((test) => {
                  const { outcome, isOutdated } = outcomeOf(test);
                  const result = outcome?.result.result;
                  return (
                    <UnstyledButton
                      key={test.id}
                      className="sidebar-link"
                      display="flex"
                      px={8}
                      w="100%"
                      fz={13}
                      title={test.name}
                      aria-current={test.id === current?.id || undefined}
                      onClick={() => go(`/tests/${test.id}`)}
                    >
                      <StatusIcon status={result ? LOOKS[result] : 'skipped'} />
                      <span className="clip" style={{ flex: 1 }}>
                        {test.name}
                      </span>
                      <span className="muted">{isOutdated ? 'Out of date' : result}</span>
                    </UnstyledButton>
                  );
                })}
              </div>
            ))}
          </nav>
          {current && <TestDetails key={current.id} saved={current} own={own.includes(current)} />}
        </div>
      )}
    </Screen>
  );
}
