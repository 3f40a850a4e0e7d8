import { Group, Menu, Text, TextInput, UnstyledButton } from '@mantine/core';
import { IconArrowDown, IconArrowUp, IconChevronDown } from '@tabler/icons-react';
import { useState } from 'react';
import { count } from '../../core/base/words';
import type { Browsing } from '../../core/query/browsing';
import type { FieldDescription } from '../../core/query/field-description';
import { StatusIcon } from '../shared/Status';

interface Props {
  field: string;
  description?: FieldDescription;
  counts?: { empty: number; distinct: number };
  browsing: Browsing;
  browse(part: Browsing): void;
}

/** A field's name, type and counts, opening to sorting and filtering. */
export function FieldHeader({ field, description, counts, browsing: { sort, filters = [] }, browse }: Props) {
  const [text, setText] = useState('');
  const filter = (wanted: string | null) =>
    browse({ filters: [...filters.filter((other) => other.field !== field), { field, text: wanted }] });
  const Arrow = sort?.field !== field ? IconChevronDown : sort.descending ? IconArrowDown : IconArrowUp;
  return (
    <Menu position="bottom-start" width={260}>
      <Menu.Target>
        <UnstyledButton w="100%" h="100%" fz={13} lh={1.35} ta="left">
          <Group gap={4} wrap="nowrap">
            <span className="clip">{field}</span>
            {description?.unsettled && <StatusIcon status="warning" size={13} />}
            <Arrow
              size={13}
              className="tone"
              color={sort?.field === field ? 'var(--accent)' : 'var(--mantine-color-dimmed)'}
            />
          </Group>
          <Text fz={11} c="dimmed" className="clip" lh={1.35} mih={30}>
            {description?.type}
            {counts && `, ${count(counts.empty)} empty`}
            <br />
            {counts && `${count(counts.distinct)} distinct`}
          </Text>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        {description?.notes.map((note) => (
          <Menu.Label key={note}>{note}</Menu.Label>
        ))}
        <Menu.Item onClick={() => browse({ sort: { field, descending: false } })}>Sort ascending</Menu.Item>
        <Menu.Item onClick={() => browse({ sort: { field, descending: true } })}>Sort descending</Menu.Item>
        <Menu.Item onClick={() => filter(null)}>Only empty cells</Menu.Item>
        <TextInput
          p={4}
          data-menu-item
          aria-label={`Only rows where ${field} contains`}
          placeholder="Only cells that contain… (Enter)"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => event.key === 'Enter' && text && filter(text)}
        />
      </Menu.Dropdown>
    </Menu>
  );
}
