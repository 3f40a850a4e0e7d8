import { Group, Progress, Text } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { matchPercent, matchShare } from '../../../core/base/words';
import { IconButton } from '../../shared/buttons';
import { Part } from '../../shared/Screen';
import { Candidates } from './Candidates';
import { type FormProps, useSurroundings } from './context';
import { Pairs } from './Pairs';
import { AddButton, FieldPicker, Flag, without } from './pickers';
import { ReviewSettings } from './ReviewSettings';
import { Sides } from './Sides';
import { SqlEditor } from './SqlEditor';

function MatchRate() {
  const {
    rowsIn,
    rowsChecked = rowsIn,
    missingRows,
    acceptedRows = 0,
    deletedRows = missingRows,
  } = useSurroundings().previewed?.counts ?? {};
  if (!rowsChecked || deletedRows === undefined) return null;
  const missing = deletedRows + acceptedRows;
  return (
    <Group gap={10} wrap="nowrap">
      <Progress value={matchPercent(rowsChecked, missing)} size="sm" flex={1} aria-label="Share of rows that match" />
      <Text size="xs" fw={500}>
        {matchShare(rowsChecked, missing)}
      </Text>
    </Group>
  );
}

export function MissingKeysForm({ value, change }: FormProps<'check-missing-keys' | 'delete-missing-keys'>) {
  const { target, source, conditions = [], validBetween = [] } = value;
  return (
    <>
      <Sides value={value} hints={['The rows to check', 'Where they should be found']} onChange={change} />
      <Part
        order={3}
        title="Matching Fields"
        hint="A target row is missing when no source row has the same values in these fields."
      >
        {!conditions.length && !validBetween.length && (
          <Candidates target={target} source={source} pairs={value.match} eitherWay onPick={change} />
        )}
        <Pairs target={target} source={source} pairs={value.match} formulas onChange={(match) => change({ match })} />
        <MatchRate />
      </Part>
      <Part order={3} title="Conditions" hint="The matching source row must also meet these.">
        {validBetween.map((range, at) => {
          const edit = (part: Partial<typeof range>) =>
            change({ validBetween: validBetween.with(at, { ...range, ...part }) });
          return (
            <div
              key={at}
              style={{ display: 'grid', gridTemplateColumns: '1fr 1fr 28px', gap: 6, alignItems: 'center' }}
            >
              <FieldPicker
                label={`Target date ${at + 1}`}
                dataset={target}
                value={range.date}
                onChange={(date) => edit({ date })}
              />
              <Text size="xs">is valid between the source’s</Text>
              <IconButton
                icon={IconX}
                label={`Remove valid between ${at + 1}`}
                onClick={() => change({ validBetween: without(validBetween, at) })}
              />
              <FieldPicker
                label={`Valid from ${at + 1}`}
                dataset={source}
                value={range.from}
                optional="No first day"
                onChange={(from) => edit({ from: from || undefined })}
              />
              <FieldPicker
                label={`Valid to ${at + 1}`}
                dataset={source}
                value={range.to}
                optional="No last day"
                onChange={(to) => edit({ to: to || undefined })}
              />
            </div>
          );
        })}
        {conditions.map((condition, at) => (
          <Group key={at} gap={6} wrap="nowrap" align="start">
            <SqlEditor
              label={`Condition ${at + 1}`}
              example="target.Amount <= source.Ceiling"
              sides={{ target, source }}
              value={condition}
              onChange={(text) => change({ conditions: conditions.with(at, text) })}
            />
            <IconButton
              icon={IconX}
              label={`Remove condition ${at + 1}`}
              onClick={() => change({ conditions: without(conditions, at) })}
            />
          </Group>
        ))}
        <Group gap={4}>
          <AddButton label="Valid between" onClick={() => change({ validBetween: [...validBetween, { date: '' }] })} />
          <AddButton label="SQL condition" onClick={() => change({ conditions: [...conditions, ''] })} />
        </Group>
      </Part>
      <Part order={3} title="Filters">
        {(['target', 'source'] as const).map((side) => {
          const key = `${side}Filter` as const;
          return (
            <Group key={side} gap={6} wrap="nowrap" align="baseline">
              <Text size="xs" c="dimmed" w={74}>
                Only {side}
              </Text>
              <SqlEditor
                label={`Filter for the ${side}`}
                example="All rows"
                sides={{ [side]: value[side] }}
                value={value[key]}
                onChange={(text) => change({ [key]: text || undefined })}
              />
            </Group>
          );
        })}
        <Flag
          label="Skip rows with an empty key"
          value={value.skipEmptyKeys}
          onChange={(skipEmptyKeys) => change({ skipEmptyKeys })}
        />
      </Part>
      <ReviewSettings value={value} change={change} takesExceptions />
    </>
  );
}
