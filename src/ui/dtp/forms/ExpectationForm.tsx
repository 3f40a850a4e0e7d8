import { NumberInput, Select, SimpleGrid, Stack, TagsInput, Text, TextInput } from '@mantine/core';
import {
  EXPECTATIONS,
  type Expectation,
  type ExpectationSide,
  hasTwoSides,
} from '../../../core/operations/expectations/settings';
import { useOverview } from '../../backend/client';
import { HOW_TO_CONNECT, QueryInput } from '../../shared/QueryInput';
import { useSurroundings } from './context';
import { Flag } from './pickers';

function SidePicker({
  label,
  side,
  onChange,
}: {
  label: string;
  side: ExpectationSide | undefined;
  onChange(side: ExpectationSide): void;
}) {
  const datasets = [...useSurroundings().fields.keys()];
  const connections = useOverview().connections.map(({ name }) => name);
  const query = side && 'query' in side ? side : undefined;
  const dataset = side && 'dataset' in side ? side.dataset : '';
  const items = (names: string[], current: string | undefined, kind: string) =>
    [...new Set([...names, ...(current ? [current] : [])])].map((name) => ({ value: kind + name, label: name }));
  const data = [
    { group: 'Datasets', items: items(datasets, dataset, 'd') },
    { group: 'A query on', items: items(connections, query?.connection, 'c') },
  ];
  const choose = (value: string | null) =>
    value &&
    onChange(
      value.startsWith('d') ? { dataset: value.slice(1) } : { connection: value.slice(1), query: query?.query ?? '' },
    );
  return (
    <Stack gap={6}>
      <Select
        label={label}
        placeholder="Choose a dataset or connection"
        data={data}
        value={query ? `c${query.connection}` : dataset ? `d${dataset}` : null}
        onChange={choose}
      />
      {query && (
        <QueryInput
          label={`${label} query`}
          value={query.query}
          onChange={(text) => onChange({ ...query, query: text })}
        />
      )}
    </Stack>
  );
}

export function ExpectationForm({ value, change }: { value: Expectation; change(part: Partial<Expectation>): void }) {
  const { connections } = useOverview();
  const { fields } = useSurroundings();
  const twoSides = hasTwoSides(value);
  const wholeNumber = (
    label: string,
    key: 'maximumErrorsLogged' | 'expectedRowCount' | 'timeout',
    placeholder: string,
  ) => (
    <NumberInput
      size="xs"
      label={label}
      placeholder={placeholder}
      max={key === 'timeout' ? 1e6 : 1e12}
      clampBehavior="strict"
      allowDecimal={false}
      allowNegative={false}
      hideControls
      value={value[key] ?? ''}
      onChange={(typed) => change({ [key]: typed === '' ? undefined : Number(typed) })}
    />
  );
  return (
    <Stack gap={12}>
      <SidePicker label="First" side={value.first} onChange={(first) => change({ first })} />
      <Select
        label="Expectation"
        data={EXPECTATIONS}
        value={value.expect}
        onChange={(expect) => change({ expect: expect as Expectation['expect'] })}
      />
      {twoSides && <SidePicker label="Second" side={value.second} onChange={(second) => change({ second })} />}
      {twoSides && (
        <TagsInput
          size="xs"
          label="Key"
          description="Columns pair by position. A Key tells changed rows from missing ones."
          placeholder="A name or position, then Enter"
          data={('dataset' in value.first && fields.get(value.first.dataset)) || []}
          value={value.key ?? []}
          onChange={(key) => change({ key: key.length ? key : undefined })}
        />
      )}
      <SimpleGrid cols={2} spacing={10}>
        {value.expect === 'set row count'
          ? wholeNumber('Expected row count', 'expectedRowCount', '')
          : wholeNumber('Maximum Errors Logged', 'maximumErrorsLogged', '1')}
        {wholeNumber('Timeout in seconds', 'timeout', 'None')}
        {twoSides && (
          <>
            <TextInput
              label="Tolerance"
              placeholder="Exact"
              value={value.tolerance ?? ''}
              onChange={(event) => change({ tolerance: event.target.value.trim() || undefined })}
            />
            <Select
              label="Tolerance mode"
              data={['absolute', 'percent']}
              value={value.toleranceMode ?? 'absolute'}
              onChange={(mode) => change({ toleranceMode: mode === 'percent' ? mode : undefined })}
            />
          </>
        )}
      </SimpleGrid>
      {twoSides && (
        <Flag
          label="Letter case matters"
          value={value.ignoreCase === false}
          onChange={(on) => change({ ignoreCase: on && false })}
        />
      )}
      {'operation' in value && (
        <Flag
          label="Find all"
          hint="Reads to the end, and puts every difference in the report."
          value={value.findAll}
          onChange={(findAll) => change({ findAll })}
        />
      )}
      {connections.length === 0 && (
        <Text size="xs" c="dimmed">
          {HOW_TO_CONNECT}
        </Text>
      )}
    </Stack>
  );
}
