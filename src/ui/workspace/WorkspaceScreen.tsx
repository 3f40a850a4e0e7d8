import { Button, Group, NumberInput, Text } from '@mantine/core';
import { IconDownload, IconUpload } from '@tabler/icons-react';
import { useState } from 'react';
import { version } from '../../../package.json';
import type { Storage } from '../../core/base/store';
import { bytesText, count, plural } from '../../core/base/words';
import { upload, useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { download } from '../shared/buttons';
import { pickFiles } from '../shared/pick-files';
import { Body, Facts, Part, Screen } from '../shared/Screen';
import { importWorkspace, remove } from '../shell/removing';
import { RecentChanges } from './RecentChanges';

function whereKept({ kind, persistent }: Storage): string {
  if (kind === 'folder') return 'In the folder that “tieout serve” was given.';
  if (kind === 'memory') return 'Nowhere: this window allows no storage. Export the workspace before you close it.';
  return persistent
    ? 'In this browser, which has promised to keep it. Clearing the site’s data still deletes it.'
    : 'In this browser, which may clear it if the disk runs low. Export a copy of what matters.';
}

export default function WorkspaceScreen() {
  const overview = useOverview();
  const { datasets, dtps, runs, history } = overview;
  const versions = datasets.flatMap((dataset) => dataset.versions);
  const { data: storage, retry } = useQuery(
    'storage',
    {},
    { version: `${versions.length} ${runs.length} ${history.length}`, keep: true },
  );
  const [keepRuns, setKeepRuns] = useState(12);
  const cleanUp = () =>
    remove(
      { method: 'cleanUp', request: { keepRuns } },
      'Delete old versions and runs?',
      (lost) =>
        `${plural(lost.versions, 'old version')} and ${plural(lost.runs, 'run')} go for good, and so does all that was deleted before. No change so far can then be taken back.`,
    );
  const restore = async ([file]: File[]) => file && importWorkspace(await upload(file));
  return (
    <Screen title="Workspace">
      <Body width={760}>
        <Part
          title="Storage"
          actions={
            storage?.persistent === false && (
              <Button onClick={() => navigator.storage.persist().then(retry)}>Ask the browser to keep it</Button>
            )
          }
        >
          <Facts
            facts={[
              ['Kept', storage && whereKept(storage)],
              ['Space used', storage && bytesText(storage.usedBytes)],
              ['Datasets', `${count(datasets.length)}, in ${plural(versions.length, 'version')}`],
              ['DTPs', count(dtps.length)],
              ['Runs', count(runs.length)],
            ]}
          />
        </Part>
        {history.length > 0 && <RecentChanges history={history} />}
        <Part
          title="Free some space"
          hint="Signed runs stay too. A run that stays keeps the files that it read, and the run that it is compared with."
        >
          <Group align="end" gap={8}>
            <NumberInput
              size="xs"
              w={170}
              label="Runs to keep for each DTP"
              min={0}
              allowDecimal={false}
              allowNegative={false}
              hideControls
              value={keepRuns}
              onChange={(value) => setKeepRuns(Number(value))}
            />
            <Button onClick={cleanUp}>Delete old versions and runs…</Button>
          </Group>
        </Part>
        <Part title="Back up or move">
          <Text c="dimmed">
            One archive holds every dataset, DTP, run and report, with the original files. Treat it as you would the
            data.
          </Text>
          <Group gap={8}>
            <Button
              leftSection={<IconDownload size={15} />}
              onClick={() => download((job) => job.call('exportWorkspace', {}))}
            >
              Export workspace
            </Button>
            <Button
              leftSection={<IconUpload size={15} />}
              onClick={() => pickFiles(restore, { accept: '.zip', multiple: false })}
            >
              Import workspace…
            </Button>
          </Group>
        </Part>
        <Text size="xs" c="dimmed">
          Tieout {version}, under the MIT licence. <a href="third-party-notices.txt">Third-party notices</a>
        </Text>
      </Body>
    </Screen>
  );
}
