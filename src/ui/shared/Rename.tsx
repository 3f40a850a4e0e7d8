import { Button, Group, Modal, TextInput } from '@mantine/core';
import { useState } from 'react';

export function Rename({
  title,
  name,
  onRename,
  onClose,
}: {
  title: string;
  name: string;
  onRename(name: string): void;
  onClose(): void;
}) {
  const [text, setText] = useState(name);
  return (
    <Modal opened onClose={onClose} title={title}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          onClose();
          onRename(text.trim());
        }}
      >
        <TextInput
          label="Name"
          value={text}
          onChange={(event) => setText(event.target.value)}
          onFocus={(event) => event.target.select()}
          data-autofocus
        />
        <Group justify="end" mt="md">
          <Button type="submit" variant="filled" disabled={!text.trim()}>
            Rename
          </Button>
        </Group>
      </form>
    </Modal>
  );
}
