import { Box, Button, Group, Modal, Text } from '@mantine/core';
import { create } from 'zustand';
import { Notice } from '../shared/Status';

interface Asked {
  title: string;
  text: string;
  /** The button that goes ahead. */
  verb: string;
  /** What would stop working. */
  losses?: string[];
  /** Set where going ahead destroys nothing. */
  isHarmless?: boolean;
}

const useAsked = create<{ asked?: Asked & { answer(yes: boolean): void } }>(() => ({}));

export const confirm = (asked: Asked): Promise<boolean> =>
  new Promise((answer) => useAsked.setState({ asked: { ...asked, answer } }));

export function Confirmation() {
  const { asked } = useAsked();
  if (!asked) return null;
  const answer = (yes: boolean) => {
    useAsked.setState({ asked: undefined });
    asked.answer(yes);
  };
  return (
    <Modal opened onClose={() => answer(false)} title={asked.title} zIndex={250}>
      <Text className="wrap">{asked.text}</Text>
      {!!asked.losses?.length && (
        <Box mt="sm">
          <Notice status="warning">
            {asked.losses.map((loss) => (
              <div key={loss}>{loss}</div>
            ))}
          </Notice>
        </Box>
      )}
      <Group justify="end" gap="xs" mt="lg">
        <Button onClick={() => answer(false)} data-autofocus>
          Cancel
        </Button>
        <Button variant="filled" color={asked.isHarmless ? undefined : 'red'} onClick={() => answer(true)}>
          {asked.verb}
        </Button>
      </Group>
    </Modal>
  );
}
