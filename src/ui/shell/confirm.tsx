import { Button, Group, Modal, Text } from '@mantine/core';
import { create } from 'zustand';

interface Asked {
  title: string;
  text: string;
  /** The button that goes ahead. */
  verb: string;
}

const useAsked = create<{ asked?: Asked & { answer(yes: boolean): void } }>(() => ({}));

/** Asks before something is deleted for good. */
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
      <Group justify="end" gap="xs" mt="lg">
        <Button onClick={() => answer(false)} data-autofocus>
          Cancel
        </Button>
        <Button variant="filled" color="red" onClick={() => answer(true)}>
          {asked.verb}
        </Button>
      </Group>
    </Modal>
  );
}
