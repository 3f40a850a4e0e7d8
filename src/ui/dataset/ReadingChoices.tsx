import { Checkbox, NumberInput, Select, SimpleGrid, Stack, TagsInput, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type Account, SEPARATOR_NAMES } from '../../core/reading/account';
import { ENCODINGS } from '../../core/reading/encoding';
import type { Reading } from '../../core/reading/settings';

const [DETECT, OTHER] = ['detect', 'other'];

/** Every choice on a file's layout, showing what was detected until the user overrules it. */
export function ReadingChoices({
  reading,
  account,
  change,
}: {
  reading: Reading;
  account?: Account;
  change(part: Reading): void;
}) {
  const [custom, setCustom] = useState(reading.separator !== undefined && !SEPARATOR_NAMES[reading.separator]);
  const detect = (chosen: unknown, found: string | undefined) => ({
    value: DETECT,
    label: chosen === undefined && found ? `Auto: ${found}` : 'Auto',
  });
  const chosen = (value: string | null) => (value === DETECT || value === null ? undefined : value);
  const kind = account?.kind ?? 'text';
  const foundSeparator =
    account &&
    (account.separator === undefined ? 'none' : (SEPARATOR_NAMES[account.separator] ?? `“${account.separator}”`));
  if (kind === 'parquet') return null;
  return (
    <Stack gap={10}>
      <SimpleGrid cols={2} spacing={10}>
        {kind === 'workbook' && (
          <Select
            label="Sheet"
            style={{ gridColumn: 'span 2' }}
            data={account?.sheets}
            value={reading.sheet ?? account?.sheet}
            onChange={(sheet) => change({ sheet: sheet ?? undefined, headerLine: undefined })}
          />
        )}
        {kind === 'text' && (
          <>
            <Select
              label="Encoding"
              data={[detect(reading.encoding, account?.encoding), ...ENCODINGS]}
              value={reading.encoding ?? DETECT}
              onChange={(value) => change({ encoding: chosen(value) })}
            />
            <Select
              label="Separator"
              data={[
                detect(reading.separator, foundSeparator),
                ...Object.entries(SEPARATOR_NAMES).map(([value, label]) => ({ value, label })),
                { value: OTHER, label: 'another…' },
              ]}
              value={custom ? OTHER : (reading.separator ?? DETECT)}
              onChange={(value) => {
                setCustom(value === OTHER);
                if (value !== OTHER) change({ separator: chosen(value) });
              }}
            />
            {custom && (
              <TextInput
                label="Separator text"
                style={{ gridColumn: 'span 2' }}
                value={reading.separator ?? ''}
                onChange={(event) => change({ separator: event.target.value.replaceAll('"', '') || undefined })}
              />
            )}
          </>
        )}
        <NumberInput
          size="xs"
          label="Table starts on line"
          min={1}
          allowDecimal={false}
          allowNegative={false}
          hideControls
          placeholder={account ? `Auto: ${account.headerLine}` : 'Auto'}
          value={reading.headerLine ?? ''}
          onChange={(line) => change({ headerLine: Number(line) || undefined })}
        />
        <Select
          label="That line is"
          data={[
            detect(reading.header, account && (account.lines.header ? 'header' : 'a row')),
            { value: 'true', label: 'the header' },
            { value: 'false', label: 'a row' },
          ]}
          value={String(reading.header ?? DETECT)}
          onChange={(value) => change({ header: chosen(value) === undefined ? undefined : value === 'true' })}
        />
      </SimpleGrid>
      {kind === 'text' && (
        <Checkbox
          label="Quotes are ordinary characters"
          checked={reading.quotes === false}
          onChange={(event) => change({ quotes: event.target.checked ? false : undefined })}
        />
      )}
      <Checkbox
        label="Leave out a last row that is a total"
        checked={reading.total === 'skip'}
        onChange={(event) => change({ total: event.target.checked ? 'skip' : 'keep' })}
      />
      <Checkbox
        label="Leave out notes under the table"
        checked={(reading.footer ?? (kind === 'workbook' ? 'skip' : 'keep')) === 'skip'}
        onChange={(event) => change({ footer: event.target.checked ? 'skip' : 'keep' })}
      />
      <Checkbox
        label="Choose which texts mean NULL"
        description="Otherwise NA, N/A, NULL and the like do, among numbers or dates."
        checked={reading.nulls !== undefined}
        onChange={(event) => change({ nulls: event.target.checked ? [] : undefined })}
      />
      {reading.nulls && (
        <TagsInput
          size="xs"
          aria-label="Texts that mean NULL"
          placeholder="Type one and press Enter"
          splitChars={[]}
          value={reading.nulls}
          onChange={(nulls) => change({ nulls })}
        />
      )}
    </Stack>
  );
}
