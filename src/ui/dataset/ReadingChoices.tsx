import { Checkbox, NumberInput, Select, SimpleGrid, Stack, TagsInput, TextInput } from '@mantine/core';
import { useState } from 'react';
import { ENCODINGS } from '../../core/reading/encoding';
import { type FileInfo, LAYOUT_NAMES, SEPARATOR_NAMES } from '../../core/reading/file-info';
import type { ReadOptions } from '../../core/reading/settings';

const [DETECT, OTHER, WIDTHS] = ['detect', 'other', 'widths'];

const LEAVING_OUT = [
  { value: DETECT, label: 'Out, if proven' },
  { value: 'skip', label: 'Out, also if doubtful' },
  { value: 'keep', label: 'Kept as rows' },
];

/** Every choice on a file's layout, showing what was detected until the user overrules it. */
export function ReadingChoices({
  reading,
  account,
  sheets = account?.sheets,
  change,
}: {
  reading: ReadOptions;
  account?: FileInfo;
  /** A workbook's sheets, where the chosen one cannot be read. */
  sheets?: string[];
  change(part: ReadOptions): void;
}) {
  const [custom, setCustom] = useState(reading.separator !== undefined && !SEPARATOR_NAMES[reading.separator]);
  const [widths, setWidths] = useState(reading.widths?.join(', '));
  const detect = (chosen: unknown, found: string | undefined) => ({
    value: DETECT,
    label: chosen === undefined && found ? `Auto: ${found}` : 'Auto',
  });
  const chosen = (value: string | null) => (value === DETECT || value === null ? undefined : value);
  const kind = sheets ? 'workbook' : (account?.kind ?? 'text');
  const foundSeparator =
    account &&
    (account.separator === undefined
      ? account.layout
        ? LAYOUT_NAMES[account.layout]
        : 'none'
      : (SEPARATOR_NAMES[account.separator] ?? `“${account.separator}”`));
  if (kind === 'parquet') return null;
  return (
    <Stack gap={10}>
      <SimpleGrid cols={2} spacing={10}>
        {kind === 'workbook' && (
          <Select
            label="Sheet"
            style={{ gridColumn: 'span 2' }}
            data={sheets}
            value={reading.sheet ?? account?.sheet}
            onChange={(sheet) => change({ sheet: sheet ?? undefined, headerLine: undefined })}
          />
        )}
        {kind === 'workbook' && (sheets?.length ?? 0) > 1 && (
          <Checkbox
            label="Join the sheets that have the same fields"
            style={{ gridColumn: 'span 2' }}
            checked={!!reading.joinSheets}
            onChange={(event) => change({ joinSheets: event.target.checked })}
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
                { value: WIDTHS, label: 'fixed widths…' },
              ]}
              value={widths !== undefined ? WIDTHS : custom ? OTHER : (reading.separator ?? DETECT)}
              onChange={(value) => {
                setCustom(value === OTHER);
                setWidths(value === WIDTHS ? '' : undefined);
                if (value !== OTHER && value !== WIDTHS) change({ separator: chosen(value), widths: undefined });
              }}
            />
            {custom && (
              <TextInput
                label="Separator text"
                style={{ gridColumn: 'span 2' }}
                value={reading.separator ?? ''}
                onChange={(event) =>
                  change({ separator: event.target.value.replaceAll('"', '') || undefined, widths: undefined })
                }
              />
            )}
            {widths !== undefined && (
              <TextInput
                label="Characters in each column"
                placeholder="8, 16, 10"
                style={{ gridColumn: 'span 2' }}
                value={widths}
                onChange={({ target: { value } }) => {
                  setWidths(value);
                  change({ widths: value.match(/[1-9]\d*/g)?.map(Number), separator: undefined });
                }}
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
        {(['total', 'footer'] as const).map((setting) => (
          <Select
            key={setting}
            label={setting === 'total' ? 'Totals' : 'Notes under the table'}
            data={LEAVING_OUT}
            value={reading[setting] ?? DETECT}
            onChange={(value) => change({ [setting]: chosen(value) })}
          />
        ))}
      </SimpleGrid>
      {kind === 'text' && (
        <Checkbox
          label="Quotes are ordinary characters"
          checked={reading.quotes === false}
          onChange={(event) => change({ quotes: event.target.checked ? false : undefined })}
        />
      )}
      {reading.shifted && (
        <Checkbox
          label="Leave out rows with too many cells"
          checked={reading.shifted === 'skip'}
          onChange={(event) => change({ shifted: event.target.checked ? 'skip' : 'keep' })}
        />
      )}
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
