import { Select, Text } from '@mantine/core';
import { useState } from 'react';
import type { Audit } from '../../core/runs/audit';
import { fieldNames } from '../../core/tables/table';
import { download } from '../shared/buttons';
import { FormDialog } from '../shared/FormDialog';

export const splitFields = ({ operations }: Audit): string[] => [
  ...new Set(operations.flatMap(({ anomalies }) => anomalies.flatMap(({ table }) => fieldNames(table)))),
];

export function SplitDialog({ run, fields, onClose }: { run: number; fields: string[]; onClose(): void }) {
  const [field, setField] = useState(fields.includes('File') ? 'File' : null);
  return (
    <FormDialog
      title="One report each"
      verb="Download zip"
      ready={!!field}
      onSubmit={() => download((job) => job.call('splitReport', { audit: run, field: field as string }))}
      onClose={onClose}
    >
      <Text c="dimmed">
        A workbook for each value of a field, with only that value’s rows and counts, and a summary for you.
      </Text>
      <Select
        label="Split by"
        searchable
        placeholder="Choose a field"
        data={fields}
        value={field}
        onChange={setField}
      />
    </FormDialog>
  );
}
