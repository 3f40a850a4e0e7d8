import { TextInput } from '@mantine/core';
import { useState } from 'react';
import { FormDialog } from './FormDialog';

interface Props {
  title: string;
  name: string;
  onRename(name: string): void;
  onClose(): void;
}

export function Rename({ title, name, onRename, onClose }: Props) {
  const [text, setText] = useState(name);
  return (
    <FormDialog
      title={title}
      verb="Rename"
      ready={!!text.trim()}
      onSubmit={() => onRename(text.trim())}
      onClose={onClose}
    >
      <TextInput
        label="Name"
        value={text}
        onChange={(event) => setText(event.target.value)}
        onFocus={(event) => event.target.select()}
        data-autofocus
      />
    </FormDialog>
  );
}
