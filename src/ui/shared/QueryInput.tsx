import { Textarea } from '@mantine/core';

/** SQL for a database. It counts only once the user leaves the box, so a half-typed query never reaches a server. */
export function QueryInput({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(query: string): void;
}) {
  return (
    <Textarea
      key={value}
      size="xs"
      rows={5}
      resize="vertical"
      spellCheck={false}
      aria-label={label}
      placeholder="SELECT id, name FROM customer"
      styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', fontSize: 12.5 } }}
      defaultValue={value}
      onBlur={({ target }) => target.value !== value && onChange(target.value)}
    />
  );
}

export const HOW_TO_CONNECT =
  'A browser cannot reach a database by itself. List your connections in a project file, and start the cockpit with “tieout serve PROJECT.cat.yaml”.';
