import { Button, Group, Modal, Stack } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import type { ReactNode } from 'react';

interface Props {
  title: string;
  /** The button that goes ahead. */
  verb: string;
  ready: boolean;
  size?: number;
  onSubmit(): void;
  onClose(): void;
  children: ReactNode;
}

export function FormDialog({ title, verb, ready, size, onSubmit, onClose, children }: Props) {
  return (
    <Modal opened onClose={onClose} title={title} size={size}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onClose();
          onSubmit();
        }}
      >
        <Stack gap={12}>
          {children}
          <Group justify="end" gap="xs" mt={4}>
            <Button onClick={onClose}>Cancel</Button>
            <Button type="submit" variant="filled" disabled={!ready}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

/** The name last given for an exception or a sign-off. */
export const useUserName = () =>
  useLocalStorage({ key: 'tieout-name', defaultValue: '', getInitialValueInEffect: false });
