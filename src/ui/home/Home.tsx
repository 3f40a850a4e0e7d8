import { Button, Group, SimpleGrid, Text, Title, UnstyledButton } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import { IconFileSpreadsheet, IconLock, IconPlus, IconUpload } from '@tabler/icons-react';
import { lazy, Suspense, useEffect, useState } from 'react';
import { useOverview, useWorkspace } from '../backend/client';
import { saveLater } from '../backend/unsaved';
import { useQuery } from '../backend/use-query';
import { pickFiles } from '../shared/pick-files';
import { Body, Part, Screen } from '../shared/Screen';
import { Notice } from '../shared/Status';
import { useDroppedFiles } from '../shell/dropping';
import { addFiles } from './arrivals';
import { DtpTable } from './DtpTable';
import { EXAMPLES, openExample, SECOND_MONTH } from './examples';
import { JustAdded } from './JustAdded';
import { startEmptyDtp } from './starting';

const NewFiles = lazy(() => import('../dtp/NewFiles'));

const QueryDialog = lazy(() => import('../dataset/QueryDialog'));

function DropZone({ first }: { first: boolean }) {
  const [querying, setQuerying] = useState(false);
  return (
    <div className="dropzone" style={first ? { paddingBlock: 64 } : { paddingBlock: 22 }}>
      {first && (
        <>
          <IconFileSpreadsheet size={36} stroke={1.4} color="var(--accent)" />
          <Title order={2} size={22}>
            Drop your exports here
          </Title>
          <Text size="md" maw={520}>
            Find the keys that are missing from one file in another, remove duplicates, and get a report that you can
            show an auditor.
          </Text>
        </>
      )}
      <Group gap={10} justify="center" mt={first ? 6 : 0}>
        <Button
          variant={first ? 'filled' : 'default'}
          leftSection={<IconUpload size={15} />}
          onClick={() => pickFiles(addFiles)}
        >
          Choose files
        </Button>
        <Button onClick={() => setQuerying(true)}>From a database</Button>
        <Suspense>{querying && <QueryDialog onClose={() => setQuerying(false)} />}</Suspense>
        <Text c="dimmed">or drop CSV, Excel or Parquet files, or paste cells</Text>
      </Group>
      {first && (
        <Group gap={5} c="dimmed" fz="xs">
          <IconLock size={13} /> Files stay on this machine. Nothing is uploaded.
        </Group>
      )}
    </div>
  );
}

/** The Cockpit. */
export function Home() {
  const { datasets, dtps } = useOverview();
  const ready = useWorkspace((state) => state.overview !== undefined);
  // A first visit shows the drop zone before the worker has loaded. A later one waits, so that the page does not jump.
  const [used, setUsed] = useLocalStorage({ key: 'tieout-used', defaultValue: false, getInitialValueInEffect: false });
  const empty = datasets.length + dtps.length === 0;
  useEffect(() => void (ready && setUsed(!empty)), [ready, empty, setUsed]);
  const { data: storage } = useQuery('storage', {});
  const [arriving, setArriving] = useState<{ id: string; files: File[] }>();
  const group = dtps.find(({ dtp }) => dtp.name === SECOND_MONTH.of);
  useDroppedFiles((files, target) => {
    const id = target.closest?.('[data-dtp]')?.getAttribute('data-dtp');
    if (id) setArriving({ id, files });
    else addFiles(files);
  });
  const newDtp = (
    <Button leftSection={<IconPlus size={15} />} onClick={startEmptyDtp}>
      New DTP
    </Button>
  );
  return (
    <Screen title="Cockpit">
      <Body width={1120}>
        {storage?.kind === 'memory' && (
          <Notice status="warning">
            This browser window allows no storage, so nothing will be kept once you close or reload it.
          </Notice>
        )}
        <JustAdded />
        {dtps.length > 0 && (
          <Part
            title="DTPs"
            hint="Saved packages of operations. Drop next month’s files on one to run it again."
            actions={newDtp}
          >
            <DtpTable onNewFiles={(id, files) => setArriving({ id, files })} />
          </Part>
        )}
        {(ready || !used) && <DropZone first={empty} />}
        {(ready || !used) && (
          <Part title="Try an example">
            <SimpleGrid cols={2} spacing={10}>
              {EXAMPLES.map((example) => (
                <UnstyledButton key={example.title} className="card choice" onClick={() => openExample(example)}>
                  <b style={{ fontWeight: 550 }}>{example.title}</b>
                  <span className="muted">{example.text}</span>
                </UnstyledButton>
              ))}
              {group && (
                <UnstyledButton
                  className="card choice"
                  onClick={() => {
                    saveLater(group.id, { values: SECOND_MONTH.parameters });
                    setArriving({ id: group.id, files: SECOND_MONTH.files() });
                  }}
                >
                  <b style={{ fontWeight: 550 }}>The group’s second month</b>
                  <span className="muted">
                    February’s ledgers arrive, all but one. Exceptions that ended before 28 February warn again.
                  </span>
                </UnstyledButton>
              )}
            </SimpleGrid>
          </Part>
        )}
      </Body>
      <Suspense>{arriving && <NewFiles {...arriving} onClose={() => setArriving(undefined)} />}</Suspense>
    </Screen>
  );
}
