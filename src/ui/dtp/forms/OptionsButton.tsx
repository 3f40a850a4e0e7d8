import { ActionIcon, Popover, Stack } from '@mantine/core';
import { IconAdjustmentsHorizontal } from '@tabler/icons-react';
import type { ReactNode } from 'react';

/** A key's comparison options, behind a button that shows whether any is set. */
export function OptionsButton({ label, active, children }: { label: string; active: boolean; children: ReactNode }) {
  return (
    <Popover position="bottom-end" shadow="md" width={250} trapFocus returnFocus>
      <Popover.Target>
        <ActionIcon
          h={30}
          aria-label={label}
          title="Comparison options"
          {...(active && { variant: 'light', color: 'accent' })}
        >
          <IconAdjustmentsHorizontal size={15} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap={12}>{children}</Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
