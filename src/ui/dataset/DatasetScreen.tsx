import { Box, Button, Group, Menu, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconAdjustments, IconCopyMinus, IconListSearch, IconSearch, IconX } from '@tabler/icons-react';
import { useState } from 'react';
import type { DatasetSummary, VersionSummary } from '../../core/api/overview';
import { count, plural, quoted } from '../../core/base/words';
import type { Browsing } from '../../core/query/browsing';
import type { DatabaseQuery } from '../../core/query/databases';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import NewFiles from '../dtp/NewFiles';
import { DataGrid } from '../grid/DataGrid';
import { startMissingKeys, startMultipleKeys } from '../home/starting';
import { go, paths } from '../paths';
import { ExportButton, MoreMenu } from '../shared/buttons';
import { pickFiles } from '../shared/pick-files';
import { Rename } from '../shared/Rename';
import { Blank, Screen } from '../shared/Screen';
import { Notice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';
import { CAN_BE_TAKEN_BACK, remove } from '../shell/removing';
import { FieldHeader } from './FieldHeader';
import { FileNotes, setReading } from './FileNotes';
import JoinDialog from './JoinDialog';
import { joinable } from './joining';
import QueryDialog from './QueryDialog';
import ReadingDialog from './ReadingDialog';
import { origin, Versions } from './Versions';

/** Typing and counting load every field. Past this many cells that waits to be asked for. */
const PROFILED_CELLS = 30e6;

function Browser({ name, version }: { name: string; version: VersionSummary }) {
  const { datasets } = useOverview();
  const [browsing, setBrowsing] = useState<Browsing>({});
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed, 250);
  const [profiled, setProfiled] = useState(version.rowCount * version.fields.length <= PROFILED_CELLS);
  const table = { dataset: name, version: version.number };
  const described = useQuery('describeFields', profiled ? table : undefined);
  const counted = useQuery('countCells', described.data && table);
  const job = described.job ?? counted.job;
  const browse = (part: Browsing) => setBrowsing({ ...browsing, ...part });
  const { sort, filters = [] } = browsing;
  const header = (field: string) => {
    const at = version.fields.indexOf(field);
    return (
      <FieldHeader
        field={field}
        description={described.data?.[at]}
        counts={counted.data?.[at]}
        browsing={browsing}
        browse={browse}
      />
    );
  };
  const chips = [
    ...(sort
      ? [
          {
            text: `${sort.field} ${sort.descending ? 'descending' : 'ascending'}`,
            clear: () => browse({ sort: undefined }),
          },
        ]
      : []),
    ...filters.map((filter) => ({
      text: `${filter.field} ${filter.text === null ? 'is empty' : `contains ${quoted(filter.text)}`}`,
      clear: () => browse({ filters: filters.filter((other) => other !== filter) }),
    })),
  ];
  return (
    <>
      <Group gap={8} px={24} py={10} style={{ borderBottom: '1px solid var(--line)', flex: 'none' }}>
        <TextInput
          w={220}
          type="search"
          aria-label="Search all fields"
          placeholder="Search"
          leftSection={<IconSearch size={14} />}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        {chips.map(({ text, clear }) => (
          <Button
            key={text}
            variant="light"
            maw={300}
            rightSection={<IconX size={13} />}
            aria-label={`Clear: ${text}`}
            onClick={clear}
          >
            {text}
          </Button>
        ))}
        {!profiled && <Button onClick={() => setProfiled(true)}>Show types and counts</Button>}
        <div style={{ flex: 1, minWidth: 0 }}>{job && <Waiting job={job} title="Types and counts" />}</div>
        <Button leftSection={<IconCopyMinus size={15} />} onClick={() => startMultipleKeys(name)}>
          Delete Multiple Keys
        </Button>
        <Button
          leftSection={<IconListSearch size={15} />}
          disabled={datasets.length < 2}
          onClick={() =>
            startMissingKeys(
              datasets.map((other) => other.name),
              { target: name },
            )
          }
        >
          Check Missing Keys
        </Button>
      </Group>
      <DataGrid
        view={{ table, ...browsing, search: search || undefined }}
        label={`Rows of ${name}`}
        header={{ height: 62, width: 156, render: header }}
        footer={(rows) =>
          rows === version.rowCount ? plural(rows, 'row') : `${count(rows)} of ${plural(version.rowCount, 'row')}`
        }
      />
    </>
  );
}

function Dataset({ dataset }: { dataset: DatasetSummary }) {
  const { name, versions } = dataset;
  const [shown, setShown] = useState<number>();
  const [dialog, setDialog] = useState<'reading' | 'versions' | 'rename' | 'join' | 'query'>();
  const [files, setFiles] = useState<File[]>();
  const alike = joinable(useOverview().datasets).find((group) => group.includes(dataset));
  const close = () => setDialog(undefined);
  const newest = versions.at(-1) as VersionSummary;
  const version = versions.find(({ number }) => number === shown) ?? newest;
  const loaded = versions.findLast((candidate) => candidate.loaded);
  const isCurrent = version.files[0]?.file === loaded?.files[0]?.file;

  const rename = async (to: string) => {
    const renamed = await act('Renaming', (job) => job.call('renameDataset', { dataset: name, name: to }));
    if (renamed) go(paths.dataset(renamed));
  };
  const removeDataset = () =>
    remove(
      { method: 'deleteDataset', request: { dataset: name } },
      `Delete ${name}?`,
      () => `All its versions go. Past runs keep their reports. ${CAN_BE_TAKEN_BACK}`,
      () => go('/'),
    );
  const actions = (
    <>
      {version !== newest && <Button onClick={() => setShown(undefined)}>Back to the newest</Button>}
      {loaded?.query && (
        <Button
          onClick={() =>
            act('Querying', (job) => job.call('addQuery', { name, query: loaded.query as DatabaseQuery, again: true }))
          }
        >
          Refresh
        </Button>
      )}
      {loaded?.query && <Button onClick={() => setDialog('query')}>Edit query</Button>}
      {version.files.length > 0 && (
        <Button leftSection={<IconAdjustments size={15} />} onClick={() => setDialog('reading')}>
          How this file was read
        </Button>
      )}
      <Button onClick={() => setDialog('versions')}>{plural(versions.length, 'version')}</Button>
      <ExportButton label="Download" table={{ dataset: name, version: version.number }} title={name} />
      <MoreMenu label="More for this dataset">
        <Menu.Item onClick={() => pickFiles(setFiles)}>Load a new file…</Menu.Item>
        {alike && <Menu.Item onClick={() => setDialog('join')}>Join with others…</Menu.Item>}
        <Menu.Item onClick={() => setDialog('rename')}>Rename…</Menu.Item>
        <Menu.Item onClick={removeDataset}>Delete…</Menu.Item>
      </MoreMenu>
    </>
  );
  return (
    <Screen
      title={name}
      about={`${plural(version.fields.length, 'field')} · version ${version.number}, ${origin(version)}`}
      actions={actions}
    >
      {version === newest && <FileNotes dataset={name} version={version} />}
      {version.remote && (
        <Box px={24} pt={12}>
          <Notice status="info">
            Its rows stay on Trino, and checks between such datasets run there.{' '}
            {version.rowCount > 0 &&
              `These ${plural(version.rowCount, 'row')} are a sample: searching, sorting and the counts cover only them.`}
          </Notice>
        </Box>
      )}
      <Browser key={version.id} name={name} version={version} />
      {dialog === 'reading' && (
        <ReadingDialog
          uploads={version.files}
          reading={version.reading}
          accounts={version.files}
          onClose={close}
          onApply={isCurrent ? (reading) => setReading(name, reading) : undefined}
        />
      )}
      {dialog === 'query' && loaded?.query && <QueryDialog edited={{ name, query: loaded.query }} onClose={close} />}
      {files && <NewFiles dataset={name} files={files} onClose={() => setFiles(undefined)} />}
      {dialog === 'join' && alike && <JoinDialog datasets={alike} onClose={close} />}
      {dialog === 'rename' && <Rename title="Rename the dataset" name={name} onRename={rename} onClose={close} />}
      {dialog === 'versions' && (
        <Versions
          dataset={dataset}
          onClose={close}
          onShow={(number) => {
            setShown(number === newest.number ? undefined : number);
            close();
          }}
        />
      )}
    </Screen>
  );
}

export default function DatasetScreen({ params }: { params: { code: string } }) {
  const dataset = useOverview().datasets.find(({ name }) => paths.dataset(name) === `/datasets/${params.code}`);
  return dataset ? (
    <Dataset dataset={dataset} />
  ) : (
    <Blank title="This dataset is not in the workspace" text="It may have been renamed or deleted." />
  );
}
