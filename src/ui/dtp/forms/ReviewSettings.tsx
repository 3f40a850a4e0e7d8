import { Button, Group, Select } from '@mantine/core';
import { useState } from 'react';
import type { Review } from '../../../core/review/settings';
import { act } from '../../backend/act';
import { RowPicker } from '../../grid/RowPicker';
import { FormDialog } from '../../shared/FormDialog';
import { Part } from '../../shared/Screen';
import { useSurroundings } from './context';
import { SqlEditor } from './SqlEditor';

function WithdrawDialog({ dataset, onClose }: { dataset: string; onClose(): void }) {
  const [rows, setRows] = useState<number[]>([]);
  return (
    <FormDialog
      title="Withdraw exceptions"
      verb="Withdraw"
      size={760}
      ready={rows.length > 0}
      onSubmit={() => act('Withdrawing', (job) => job.call('withdraw', { dataset, rows }))}
      onClose={onClose}
    >
      <RowPicker view={{ table: { dataset } }} noun="exception" hidden={['Line']} chosen={rows} onChange={setRows} />
    </FormDialog>
  );
}

interface Props {
  value: Review & { target: string; source?: string };
  change(part: Review): void;
  takesExceptions: boolean;
}

/** The amount to total, and the dataset of accepted exceptions. */
export function ReviewSettings({ value: { target, source, amount, exceptions }, change, takesExceptions }: Props) {
  const { versions } = useSurroundings();
  const [withdrawing, setWithdrawing] = useState(false);
  const others = [...versions.keys()].filter((name) => name !== target && name !== source);
  return (
    <>
      <Part order={3} title="Amount" hint="A field or formula, totalled exactly in the verdict and the report.">
        <SqlEditor
          label="Amount to total"
          example="None"
          sides={{ target }}
          value={amount}
          onChange={(text) => change({ amount: text || undefined })}
        />
      </Part>
      {takesExceptions && (
        <Part
          order={3}
          title="Accepted exceptions"
          hint="Accept keys on a run’s screen, or choose a dataset that lists them."
        >
          <Group gap={6} wrap="nowrap">
            <Select
              flex={1}
              aria-label="Dataset of exceptions"
              placeholder="None"
              allowDeselect
              data={[...new Set([...(exceptions ? [exceptions] : []), ...others])]}
              value={exceptions ?? null}
              onChange={(name) => change({ exceptions: name ?? undefined })}
            />
            {exceptions && versions.has(exceptions) && (
              <Button h={30} onClick={() => setWithdrawing(true)}>
                Withdraw…
              </Button>
            )}
          </Group>
          {withdrawing && exceptions && <WithdrawDialog dataset={exceptions} onClose={() => setWithdrawing(false)} />}
        </Part>
      )}
    </>
  );
}
