import { Group, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';

export function Screen({
  title,
  about,
  actions,
  children,
}: {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}) {
  useDocumentTitle(`${title} · Tieout`);
  return (
    <div className="screen">
      <header className="screen-head">
        <div style={{ flex: '1 1 200px', minWidth: 0 }}>
          <Title order={1} size={17} className="clip" title={title}>
            {title}
          </Title>
          {about && (
            <Text size="xs" c="dimmed" className="clip">
              {about}
            </Text>
          )}
        </div>
        <Group gap={8} wrap="nowrap">
          {actions}
        </Group>
      </header>
      {children}
    </div>
  );
}

/** The scrolling part of a screen. */
export function Body({ children, width = 1400 }: { children: ReactNode; width?: number }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div className="screen-body" tabIndex={0}>
      <Stack gap={24} maw={width} mx="auto">
        {children}
      </Stack>
    </div>
  );
}

export function Part({
  title,
  hint,
  actions,
  order = 2,
  children,
}: {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  order?: 2 | 3;
  children?: ReactNode;
}) {
  return (
    <Stack component="section" aria-label={title} gap={8} style={{ flex: 'none' }}>
      <Group justify="space-between" wrap="nowrap" align="end">
        <div style={{ minWidth: 0 }}>
          <Title order={order} className="wrap">
            {title}
          </Title>
          {hint && (
            <Text size="xs" c="dimmed" className="wrap">
              {hint}
            </Text>
          )}
        </div>
        {actions && (
          <Group gap={8} wrap="nowrap" style={{ flex: 'none' }}>
            {actions}
          </Group>
        )}
      </Group>
      {children}
    </Stack>
  );
}

/** A screen with nothing to show but why. */
export function Blank({
  title,
  text,
  action,
  order = 1,
}: {
  title: string;
  text?: string;
  action?: ReactNode;
  order?: 1 | 2;
}) {
  return (
    <Stack align="center" justify="center" gap={12} h="70vh" maw={480} mx="auto" ta="center">
      <Title order={order}>{title}</Title>
      {text && <Text c="dimmed">{text}</Text>}
      {action}
    </Stack>
  );
}

export function Facts({ facts }: { facts: [label: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {facts.map(([label, value], at) => (
        <div key={at} style={{ display: 'contents' }}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
