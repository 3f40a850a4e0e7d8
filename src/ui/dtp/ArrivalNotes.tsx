import { Group, Select, Stack, Text } from '@mantine/core';
import { count, list, plural, quoted } from '../../core/words';
import { memberWarnings } from '../../core/workspace/members';
import type { Arrival } from '../../core/workspace/next-month';
import { type Look, StatusIcon } from '../shared/Status';

interface Props {
  arrival: Arrival;
  /** The header that the user says each vanished field became. */
  renamedTo(field: string): string | undefined;
  onRename(field: string, header: string | null): void;
}

export const blocksRun = ({ problem, exists, replaced, vanished }: Arrival, renamedTo: Props['renamedTo']): boolean =>
  !!problem || !(exists || replaced) || vanished.some(({ field, used }) => used && !renamedTo(field));

/** How one dataset's new files differ from the last ones. */
export function ArrivalNotes({ arrival, renamedTo, onRename }: Props) {
  const { dataset, exists, replaced, rowCount = 0, previousRowCount, vanished, added, reordered, problem } = arrival;
  const fresh = added.filter((header) => !vanished.some(({ field }) => renamedTo(field) === header));
  const warnings = [
    !replaced && exists && 'Not replaced: the run will use the rows loaded before.',
    ...memberWarnings(arrival),
  ].filter(Boolean);
  const notes = [
    problem?.message,
    !replaced && !exists && 'It needs a file before the DTP can run.',
    replaced &&
      !problem &&
      `${plural(rowCount, 'row')}${previousRowCount === undefined ? '' : `, against ${count(previousRowCount)} before`}.`,
    ...warnings,
    reordered && 'Its fields are in another order, which changes no result.',
    fresh.length > 0 && `New ${fresh.length > 1 ? 'fields' : 'field'}: ${list(fresh.map(quoted))}.`,
  ].filter(Boolean);
  const status: Look = blocksRun(arrival, renamedTo)
    ? 'error'
    : warnings.length || vanished.length
      ? 'warning'
      : 'success';
  return (
    <Group component="section" aria-label={dataset} className="card" p={10} gap={10} wrap="nowrap" align="start">
      <StatusIcon status={status} size={18} />
      <Stack gap={4} flex={1} miw={0}>
        <Text className="wrap">
          <b style={{ fontWeight: 600 }}>{dataset}</b> {notes.join(' ')}
        </Text>
        {vanished.map(({ field, used }) => (
          <Group key={field} gap={8} justify="space-between" wrap="nowrap">
            <Text className="wrap">
              {quoted(field)} is gone{used && ', and the DTP needs it'}.
            </Text>
            {added.length > 0 && (
              <Select
                w={220}
                flex="none"
                aria-label={`${field} is now called`}
                placeholder="It is now called…"
                leftSection="→"
                allowDeselect
                data={added}
                value={renamedTo(field) ?? null}
                onChange={(header) => onRename(field, header)}
              />
            )}
          </Group>
        ))}
      </Stack>
    </Group>
  );
}
