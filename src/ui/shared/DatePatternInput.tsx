import { Button, Group, TextInput } from '@mantine/core';
import { useState } from 'react';
import { type DatePattern, format } from '../../core/values/formats';

/** Takes the way in which a field's dates are written. */
export function DatePatternInput({ field, onUse }: { field?: string; onUse(pattern: DatePattern): void }) {
  const [text, setText] = useState('');
  const pattern = text.trim() as DatePattern;
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        onUse(pattern);
      }}
    >
      <Group gap={8} align="end" mt={4}>
        <TextInput
          label={field ? `Date pattern of ${field}` : 'Date pattern'}
          description="D is the day, M the month, MMM its name, Q the quarter, YY or YYYY the year and HH:MM the time."
          placeholder="DD.MM.YYYY"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Button type="submit" h={30} disabled={!format.safeParse(pattern).success}>
          Read as dates
        </Button>
      </Group>
    </form>
  );
}
