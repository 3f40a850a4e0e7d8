import { useRegisterSW } from 'virtual:pwa-register/react';
import { Button, Stack, Text } from '@mantine/core';
import { useActions } from '../backend/act';
import { call } from '../backend/client';

/** Keeps the app for use offline, and offers a new release once nothing is running. */
export default function Update() {
  const {
    needRefresh: [waiting],
    updateServiceWorker,
  } = useRegisterSW();
  const busy = useActions(({ running }) => running.length > 0);
  if (!waiting) return null;
  return (
    <Stack className="card" gap={6} p={8} my={8} flex="none" role="status">
      <Text size="xs">A new release is ready. Your work stays as it is.</Text>
      <Button h={28} disabled={busy} onClick={() => call('settle', {}).then(() => updateServiceWorker())}>
        Reload to update
      </Button>
    </Stack>
  );
}
