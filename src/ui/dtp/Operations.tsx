import { Button, Group, Menu, Stack, Text, TextInput, Title, UnstyledButton } from '@mantine/core';
import { IconArrowLeft, IconArrowRight, IconCopy, IconEye, IconEyeOff, IconPlus, IconTrash } from '@tabler/icons-react';
import { type ComponentType, useState } from 'react';
import { newId } from '../../core/base/store';
import { freeName } from '../../core/base/words';
import {
  DEFINITIONS,
  definitionOf,
  type Operation,
  type OperationId,
  titleOf,
  usesOf,
} from '../../core/operations/registry';
import { fieldsBefore } from '../../core/workspace/dtps';
import type { SavedDtp } from '../../core/workspace/manifest';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { checkName, likeliestCheck } from '../home/starting';
import { IconButton } from '../shared/buttons';
import { Part } from '../shared/Screen';
import type { Edit } from './edits';
import { type FormProps, SurroundingsContext } from './forms/context';
import { Flag } from './forms/pickers';
import { FORMS } from './forms/registry';
import { Preview } from './Preview';
import { Starts, useStarts } from './Starts';

interface Props {
  saved: SavedDtp;
  edit: Edit;
  /** While it runs, a preview would only hold it up. */
  running: boolean;
  /** The operation to open on. */
  first: number;
}

/** An edit that is not saved yet may have removed a parameter. */
const valuesOf = ({ dtp, values = {} }: SavedDtp) =>
  Object.fromEntries(Object.entries(values).filter(([name]) => dtp.parameters?.[name]));

export function Operations({ saved, edit, running, first }: Props) {
  const { id, dtp } = saved;
  const { operations } = dtp;
  const [chosen, choose] = useState(first);
  const index = Math.min(chosen, operations.length - 1);
  const operation = operations[index];
  const starts = [...useStarts(saved)];
  const versions = new Map(starts.map(([name, version]) => [name, version.number]));
  const fields = new Map(starts.map(([name, version]) => [name, version.fields]));
  const { dtps } = useOverview();
  const upToHere = operations.slice(0, index + 1).map((step, at) => ({
    ...step,
    id: undefined,
    name: undefined,
    stopOnWarning: undefined,
    ...(at === index && { disabled: undefined }),
  }));
  const preview = useQuery(
    'preview',
    operation && !running
      ? { id, values: valuesOf(saved), dtp: { ...dtp, name: 'Preview', operations: upToHere } }
      : undefined,
    { delay: 200, keep: true, version: JSON.stringify(starts.map(([name, version]) => [name, version.id])) },
  );

  const setOperations = (change: (before: Operation[]) => Operation[], select = index) => {
    edit((before) => ({ ...before, operations: change(before.operations) }));
    choose(select);
  };
  const change = (part: Partial<Operation>) =>
    edit((before) => {
      const [old, changed] = [before.operations[index], { ...before.operations[index], ...part } as Operation];
      const isGenerated =
        index === 0 &&
        old &&
        'source' in old &&
        before.name.replace(/ \d+$/, '') === checkName(old).replace(/ \d+$/, '');
      const renamed = isGenerated && 'source' in changed && checkName(changed) !== checkName(old);
      const isTaken = (name: string) => dtps.some((other) => other.id !== id && other.dtp.name === name);
      const name = renamed ? freeName(checkName(changed), isTaken) : before.name;
      return { ...before, name, operations: before.operations.with(index, changed) };
    });
  const move = (by: number) =>
    setOperations((all) => all.toSpliced(index, 1).toSpliced(index + by, 0, operation as Operation), index + by);
  const add = async (kind: OperationId) => {
    const datasets = [...versions.keys()];
    const last = operations.findLast((step) => 'target' in step)?.target;
    const target = last || datasets[0] || '';
    const wanted = FORMS[kind].paired && datasets.length > 1 && versions.has(target);
    const suggested = wanted
      ? await act('Looking for Matching Fields', (job) => likeliestCheck(job, datasets, { target: last }))
      : undefined;
    setOperations(
      (all) => [
        ...all,
        {
          id: newId(),
          operation: kind,
          ...FORMS[kind].create(suggested ?? { target, source: '', match: [] }),
        } as Operation,
      ],
      operations.length,
    );
  };

  if (!operation) {
    return (
      <Stack maw={760} w="100%" mx="auto" p={32}>
        <Part title="Choose the first operation" hint="Operations run in order, each on the result of the one before.">
          <div style={{ display: 'grid', gridTemplateColumns: '1fr 1fr', gap: 10 }}>
            {DEFINITIONS.map(({ id: kind, title, summary }) => (
              <UnstyledButton key={kind} className="card choice" onClick={() => add(kind)}>
                <b style={{ fontWeight: 550 }}>{title}</b>
                <span className="muted">{summary}</span>
              </UnstyledButton>
            ))}
          </div>
        </Part>
      </Stack>
    );
  }

  const Form = FORMS[operation.operation].Form as ComponentType<FormProps<OperationId>>;
  const { title, summary } = definitionOf(operation);
  const previewed = preview.data?.audit.operations.find((step) => step.index === index);
  return (
    <>
      <nav className="steps" aria-label="Operations">
        {operations.map((step, at) => (
          <UnstyledButton
            key={at}
            className="card step"
            aria-current={at === index ? 'step' : undefined}
            onClick={() => choose(at)}
          >
            <span className="muted">{at + 1}</span>
            <span className="clip" style={{ textDecoration: step.disabled ? 'line-through' : undefined }}>
              {titleOf(step)}
            </span>
            {step.disabled && <span className="muted">off</span>}
          </UnstyledButton>
        ))}
        <Menu position="bottom-start">
          <Menu.Target>
            <Button variant="subtle" leftSection={<IconPlus size={14} />}>
              Add operation
            </Button>
          </Menu.Target>
          <Menu.Dropdown>
            {DEFINITIONS.map((definition) => (
              <Menu.Item key={definition.id} onClick={() => add(definition.id)}>
                {definition.title}
                <Text span display="block" size="xs" c="dimmed">
                  {definition.summary}
                </Text>
              </Menu.Item>
            ))}
          </Menu.Dropdown>
        </Menu>
      </nav>
      <div className="editor">
        <section aria-label="Settings">
          <div>
            <Group gap={0} wrap="nowrap">
              <Title order={2} flex={1}>
                {title}
              </Title>
              <IconButton
                icon={IconArrowLeft}
                label="Move earlier"
                disabled={index === 0}
                onClick={() => move(-1)}
                data-repeats
              />
              <IconButton
                icon={IconArrowRight}
                label="Move later"
                disabled={index === operations.length - 1}
                onClick={() => move(1)}
                data-repeats
              />
              <IconButton
                icon={IconCopy}
                label="Duplicate"
                onClick={() =>
                  setOperations((all) => all.toSpliced(index + 1, 0, { ...operation, id: newId() }), index + 1)
                }
              />
              <IconButton
                icon={operation.disabled ? IconEye : IconEyeOff}
                label={operation.disabled ? 'Enable' : 'Disable'}
                onClick={() => change({ disabled: !operation.disabled || undefined })}
              />
              <IconButton
                icon={IconTrash}
                label="Remove operation"
                onClick={() => setOperations((all) => all.toSpliced(index, 1))}
              />
            </Group>
            <Text size="xs" c="dimmed">
              {operation.disabled ? 'Disabled: runs pass over this operation.' : summary}
            </Text>
          </div>
          <SurroundingsContext
            value={{
              fields: fieldsBefore(dtp, index, fields),
              versions,
              parameters: Object.keys(dtp.parameters ?? {}),
              previewed,
            }}
          >
            <Form key={`${index} ${operation.operation}`} value={operation} change={change} />
          </SurroundingsContext>
          <Starts saved={saved} names={Object.values(usesOf(operation)).map((use) => use.dataset)} edit={edit} />
          <Part order={3} title="In the run">
            {definitionOf(operation).warns && (
              <Flag
                label="Stop the run on a warning"
                hint="Then no dataset is changed."
                value={operation.stopOnWarning}
                onChange={(stopOnWarning) => change({ stopOnWarning })}
              />
            )}
            <TextInput
              aria-label="Name in the audit"
              placeholder="Name in the audit (optional)"
              value={operation.name ?? ''}
              onChange={(event) => change({ name: event.target.value || undefined })}
            />
          </Part>
        </section>
        <Preview query={preview} index={index} onMend={edit} />
      </div>
    </>
  );
}
