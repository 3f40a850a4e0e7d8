import { Button, Group, NativeSelect, Select, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Review } from '../../../core/findings/settings';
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

function LimitDialog({ dataset, onClose }: { dataset: string; onClose(): void }) {
  const [rows, setRows] = useState<number[]>([]);
  const [upTo, setUpTo] = useState('');
  return (
    <FormDialog
      title="Change limits"
      verb={upTo.trim() ? 'Set the limit' : 'Clear the limit'}
      size={860}
      ready={rows.length > 0}
      onSubmit={() => act('Changing the limits', (job) => job.call('limitExceptions', { dataset, rows, upTo }))}
      onClose={onClose}
    >
      <RowPicker view={{ table: { dataset } }} noun="exception" hidden={['Line']} chosen={rows} onChange={setRows} />
      <TextInput
        label="Up to"
        placeholder="No limit"
        inputMode="decimal"
        value={upTo}
        onChange={(event) => setUpTo(event.target.value)}
      />
    </FormDialog>
  );
}

/** Options are positions among the fields, since a field may have any name. */
function CurrencyPicker({ value: { target, currency }, change }: Omit<Props, 'takesExceptions'>) {
  const { fields, previewed } = useSurroundings();
  const known = fields.get(target) ?? [];
  const names = currency && !known.includes(currency) ? [...known, currency] : known;
  const suggested = currency ? undefined : previewed?.anomalies[0]?.amounts?.currency?.field;
  return (
    <NativeSelect
      size="xs"
      mt={6}
      label="Currency"
      description="Each currency gets a total of its own."
      inputWrapperOrder={['label', 'input', 'description']}
      data={[
        {
          value: 'unset',
          label: suggested ? `${suggested} (suggested)` : currency === undefined ? 'None found' : 'The suggested field',
        },
        { value: 'none', label: 'None: all amounts are in one currency' },
        ...names.map((label, at) => ({ value: String(at), label })),
      ]}
      value={currency === false ? 'none' : currency ? String(names.indexOf(currency)) : 'unset'}
      onChange={({ target: { value } }) => change({ currency: value === 'none' ? false : names[Number(value)] })}
    />
  );
}

interface Props {
  value: Review & { target: string; source?: string };
  change(part: Review): void;
  takesExceptions: boolean;
}

/** The amount to total, and the dataset of accepted exceptions. */
export function ReviewSettings({ value, change, takesExceptions }: Props) {
  const { target, source, amount, exceptions } = value;
  const { versions } = useSurroundings();
  const [dialog, open] = useState<'withdraw' | 'limit'>();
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
        {amount && <CurrencyPicker value={value} change={change} />}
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
              <>
                <Button h={30} onClick={() => open('limit')}>
                  Limits…
                </Button>
                <Button h={30} onClick={() => open('withdraw')}>
                  Withdraw…
                </Button>
              </>
            )}
          </Group>
          {dialog === 'withdraw' && exceptions && (
            <WithdrawDialog dataset={exceptions} onClose={() => open(undefined)} />
          )}
          {dialog === 'limit' && exceptions && <LimitDialog dataset={exceptions} onClose={() => open(undefined)} />}
        </Part>
      )}
    </>
  );
}
