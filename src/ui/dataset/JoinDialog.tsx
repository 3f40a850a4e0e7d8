import { Checkbox, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import type { DatasetSummary } from '../../core/api/overview';
import { FormDialog } from '../shared/FormDialog';
import { copyAmong, joinDatasets } from './joining';

/** Picks, among datasets that have the same fields, those to join. A copy of another starts unticked. */
export default function JoinDialog({ datasets, onClose }: { datasets: DatasetSummary[]; onClose(): void }) {
  const [chosen, choose] = useState(datasets.filter((each) => !copyAmong(datasets, each)).map(({ name }) => name));
  return (
    <FormDialog
      title="Join as one dataset"
      verb={`Join ${chosen.length}`}
      ready={chosen.length > 1}
      onSubmit={() => joinDatasets(chosen)}
      onClose={onClose}
    >
      <Text c="dimmed">
        Each file is still read in its own way. A dataset that a DTP, a test or a run uses stays too.
      </Text>
      <Checkbox.Group aria-label="Datasets to join" value={chosen} onChange={choose}>
        <Stack gap={8}>
          {datasets.map((dataset) => {
            const original = copyAmong(datasets, dataset);
            const warning = original && `Byte for byte the same as ${original.name}, so its rows would count twice.`;
            return <Checkbox key={dataset.id} value={dataset.name} label={dataset.name} description={warning} />;
          })}
        </Stack>
      </Checkbox.Group>
    </FormDialog>
  );
}
