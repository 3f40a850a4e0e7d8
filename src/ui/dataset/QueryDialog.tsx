import { Button, Group, Modal, Select, Stack, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { DatabaseQuery } from '../../core/query/databases';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { go, paths } from '../paths';
import { HOW_TO_CONNECT, QueryInput } from '../shared/QueryInput';
import { Notice } from '../shared/Status';

interface Props {
  /** The dataset whose query is to be changed. */
  edited?: { name: string; query: DatabaseQuery };
  onClose(): void;
}

/** Makes a dataset of a query, which each run then refreshes. */
export default function QueryDialog({ edited, onClose }: Props) {
  const { connections } = useOverview();
  const [name, setName] = useState(edited?.name ?? '');
  const [query, setQuery] = useState(edited?.query ?? { connection: connections[0]?.name ?? '', query: '' });
  const add = async () => {
    const dataset = await act('Querying', (job) => job.call('addQuery', { name, query, again: !!edited }));
    if (dataset && edited) onClose();
    else if (dataset) go(paths.dataset(dataset));
  };
  return (
    <Modal opened onClose={onClose} title={edited ? 'Edit the query' : 'A dataset from a query'} size="lg">
      {connections.length === 0 ? (
        <Notice status="info">{HOW_TO_CONNECT}</Notice>
      ) : (
        <Stack gap={10}>
          <Group grow>
            <TextInput
              label="Dataset’s name"
              value={name}
              disabled={!!edited}
              onChange={(event) => setName(event.target.value)}
              data-autofocus
            />
            <Select
              label="Connection"
              data={connections.map((found) => found.name)}
              value={query.connection}
              onChange={(connection) => setQuery({ ...query, connection: connection ?? '' })}
            />
          </Group>
          <QueryInput label="Query" value={query.query} onChange={(text) => setQuery({ ...query, query: text })} />
          <Button variant="filled" ml="auto" onClick={add}>
            {edited ? 'Save and refresh' : 'Add dataset'}
          </Button>
        </Stack>
      )}
    </Modal>
  );
}
