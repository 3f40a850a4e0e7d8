import { Button, Checkbox, Group, NativeSelect, Stack, Text } from '@mantine/core';
import { useState } from 'react';
import { LINE_KINDS, type LineChoice } from '../../core/reading/lines/line-choices';
import type { Upload } from '../../core/reading/read-file';
import type { ReadOptions } from '../../core/reading/settings';
import { act } from '../backend/act';
import { useQuery } from '../backend/use-query';
import { DataGrid } from '../grid/DataGrid';
import { ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';

export const CHOICE_WORDS: Record<LineChoice['as'], string> = {
  header: 'Header',
  row: 'Row',
  total: 'Total',
  skip: 'Left out',
};

interface Props {
  uploads: Upload[];
  reading: ReadOptions;
  onChange(reading: ReadOptions): void;
}

/** Every line of a file with what it was taken for. The selected one can be made something else. */
export function FileLines({ uploads, reading, onChange }: Props) {
  const [at, setAt] = useState(0);
  const [withoutRows, setWithoutRows] = useState(false);
  const [{ line, row }, setActive] = useState<{ line?: number; row?: number }>({});
  const { data: lines, job, problem } = useQuery('readLines', { uploads, reading, at }, { delay: 150 });
  const choose = (as: LineChoice['as']) =>
    lines &&
    line &&
    act('Looking at the line', async (working) => onChange(await working.call('chooseLine', { lines, line, as })));
  return (
    <>
      <Group gap={8} justify="space-between">
        <Group gap={8} role="group" aria-label="What the selected line is">
          <Text miw={110}>Take line {line} for</Text>
          {LINE_KINDS.map((as) => (
            <Button key={as} disabled={!lines || !line} onClick={() => choose(as)}>
              {CHOICE_WORDS[as]}
            </Button>
          ))}
        </Group>
        {uploads.length > 1 && (
          <NativeSelect
            size="xs"
            aria-label="File"
            maw={220}
            data={uploads.map(({ name }, place) => ({ value: String(place), label: name }))}
            value={at}
            onChange={(event) => setAt(Number(event.target.value))}
          />
        )}
        <Checkbox
          label="Hide the rows"
          checked={withoutRows}
          onChange={(event) => setWithoutRows(event.target.checked)}
        />
      </Group>
      {problem && <ProblemNotice problem={problem} />}
      <Stack className="card" gap={0} flex={1} mih={0}>
        {job && <Waiting job={job} title="Reading" />}
        {lines && (
          <DataGrid
            view={{ lines, withoutRows }}
            label="Lines of the file"
            isRaw
            startRow={row}
            onActive={(cells, place) => setActive({ line: cells && Number(cells[0]), row: place })}
          />
        )}
      </Stack>
    </>
  );
}
