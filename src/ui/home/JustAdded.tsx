import { Button, Group, Menu, SimpleGrid, Text } from '@mantine/core';
import { IconCopyMinus, IconListSearch, IconStack2, IconX } from '@tabler/icons-react';
import { lazy, Suspense, useState } from 'react';
import { Link } from 'wouter';
import type { DatasetSummary, VersionSummary } from '../../core/api/overview';
import { plural } from '../../core/base/words';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { FileNotes } from '../dataset/FileNotes';
import { copyAmong, joinable, joinDatasets } from '../dataset/joining';
import { FirstRows } from '../grid/FirstRows';
import { paths } from '../paths';
import { IconButton } from '../shared/buttons';
import { Part } from '../shared/Screen';
import { ProblemNotice } from '../shared/Status';
import { SuggestionList } from '../shared/SuggestionList';
import { arrived, clearArrivals, type Refused, useArrivals } from './arrivals';
import { startMissingKeys, startMultipleKeys, startSuggested } from './starting';
import { useFirstLook } from './use-first-look';

const JoinDialog = lazy(() => import('../dataset/JoinDialog'));
const ReadingDialog = lazy(() => import('../dataset/ReadingDialog'));

const latest = ({ versions }: DatasetSummary) => versions.at(-1) as VersionSummary;

function RefusedFile({ refused }: { refused: Refused }) {
  const [choosing, setChoosing] = useState(false);
  const { upload, problem } = refused;
  const mendable = !/\.ya?ml$/i.test(upload.name) && (!!problem.sheets || /encoding|quote/i.test(problem.message));
  return (
    <>
      <ProblemNotice
        problem={problem}
        action={mendable && <Button onClick={() => setChoosing(true)}>Choose how to read it</Button>}
      />
      <Suspense>
        {choosing && (
          <ReadingDialog
            uploads={[upload]}
            reading={{}}
            onClose={() => setChoosing(false)}
            onApply={(reading) =>
              act('Adding the file', async (job) => {
                arrived(await job.call('addDataset', { uploads: [upload], reading }));
                useArrivals.setState((state) => ({ refused: state.refused.filter((other) => other !== refused) }));
              })
            }
          />
        )}
      </Suspense>
    </>
  );
}

function DeleteMultipleKeys({ names, primary }: { names: string[]; primary: boolean }) {
  const button = (
    <Button
      variant={primary ? 'filled' : 'default'}
      leftSection={<IconCopyMinus size={15} />}
      onClick={names.length === 1 ? () => startMultipleKeys(names[0] as string) : undefined}
    >
      Delete Multiple Keys
    </Button>
  );
  if (names.length === 1) return button;
  return (
    <Menu>
      <Menu.Target>{button}</Menu.Target>
      <Menu.Dropdown>
        {names.map((name) => (
          <Menu.Item key={name} onClick={() => startMultipleKeys(name)}>
            in {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

/** The files that were just dropped, with their first rows and what can be done with them. */
export function JustAdded() {
  const { datasets: all } = useOverview();
  const arrivals = useArrivals();
  const added = arrivals.datasets.flatMap((name) => all.find((dataset) => dataset.name === name) ?? []);
  const names = added.map(({ name }) => name);
  const [alike] = joinable(added);
  const [joining, setJoining] = useState(false);
  const join = (group: DatasetSummary[]) =>
    group.some((dataset) => copyAmong(group, dataset)) ? setJoining(true) : joinDatasets(group.map(({ name }) => name));
  const [candidates, involving] =
    names.length > 1 ? [names] : [all.filter((dataset) => !latest(dataset).remote).map(({ name }) => name), names[0]];
  const look = useFirstLook(names);
  const [likeliest] = look.suggestions;
  // A check of just one of several ledgers would pass over the others.
  const check = () =>
    likeliest?.joins?.target || likeliest?.joins?.source
      ? startSuggested(likeliest)
      : startMissingKeys(candidates, { involving });
  const actions = (
    <>
      {alike && (
        <Button leftSection={<IconStack2 size={15} />} onClick={() => join(alike)}>
          Join {alike.length} as one dataset
        </Button>
      )}
      <DeleteMultipleKeys names={names} primary={names.length === 1} />
      <Button
        variant={names.length > 1 ? 'filled' : 'default'}
        leftSection={<IconListSearch size={15} />}
        disabled={all.length < 2}
        onClick={check}
      >
        Check Missing Keys
      </Button>
      <IconButton icon={IconX} label="Dismiss" onClick={clearArrivals} />
    </>
  );
  return (
    <>
      {arrivals.refused.map((refused) => (
        <RefusedFile key={refused.upload.file} refused={refused} />
      ))}
      <Suspense>{joining && alike && <JoinDialog datasets={alike} onClose={() => setJoining(false)} />}</Suspense>
      {(added.length > 0 || likeliest) && (
        <Part
          title="Just added"
          hint={all.length < 2 && !arrivals.adding ? 'Add a second file to check one against the other.' : undefined}
          actions={added.length > 0 && actions}
        >
          {likeliest && (
            <SuggestionList
              label="Suggested checks"
              heading="Suggested checks, from the fields’ names and values"
              {...look}
              onPick={startSuggested}
            />
          )}
          <SimpleGrid cols={added.length > 1 ? 2 : 1} style={{ alignItems: 'start' }}>
            {added.map((dataset) => {
              const version = latest(dataset);
              return (
                <div key={dataset.name} className="card">
                  <Group px={12} py={9} justify="space-between" wrap="nowrap">
                    <Link
                      href={paths.dataset(dataset.name)}
                      className="clip"
                      style={{ fontWeight: 600, textDecoration: 'none' }}
                    >
                      {dataset.name}
                    </Link>
                    <Text size="xs" c="dimmed" style={{ flex: 'none' }}>
                      {plural(version.rowCount, 'row')} · {plural(version.fields.length, 'field')}
                    </Text>
                  </Group>
                  <FirstRows
                    view={{ table: { dataset: dataset.name, version: version.number } }}
                    label={`First rows of ${dataset.name}`}
                    rows={5}
                    hidden={['Line']}
                  />
                  <FileNotes dataset={dataset.name} version={version} />
                </div>
              );
            })}
          </SimpleGrid>
        </Part>
      )}
    </>
  );
}
