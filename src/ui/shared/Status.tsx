import { Stack } from '@mantine/core';
import {
  IconAlertTriangle,
  IconCircleCheck,
  IconCircleDashed,
  IconCircleMinus,
  IconCircleX,
  IconInfoCircle,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { Problem } from '../../core/base/problem';

const LOOKS = {
  success: ['Success', IconCircleCheck],
  warning: ['Warning', IconAlertTriangle],
  error: ['Error', IconCircleX],
  cancelled: ['Cancelled', IconCircleMinus],
  skipped: ['Not run', IconCircleDashed],
  info: ['Note', IconInfoCircle],
} as const;

export type Look = keyof typeof LOOKS;

/** Each status has its own shape and word, so none depends on colour. */
export function StatusIcon({ status, size = 15 }: { status: Look; size?: number }) {
  const [label, Icon] = LOOKS[status];
  return <Icon size={size} className="tone" data-status={status} role="img" aria-label={label} />;
}

export function StatusBadge({ status }: { status: Look }) {
  const [label, Icon] = LOOKS[status];
  return (
    <span className="badge" data-status={status}>
      <Icon size={14} aria-hidden />
      {label}
    </span>
  );
}

export function Notice({ status, action, children }: { status: Look; action?: ReactNode; children: ReactNode }) {
  return (
    <div
      className="notice"
      data-status={status}
      role={status === 'error' ? 'alert' : 'status'}
      style={{ alignItems: action ? 'center' : undefined }}
    >
      <StatusIcon status={status} size={19} />
      <Stack gap={4} className="wrap" style={{ flex: 1, minWidth: 0 }}>
        {children}
      </Stack>
      {action}
    </div>
  );
}

export function ProblemNotice({ problem, action }: { problem: Problem; action?: ReactNode }) {
  return (
    <Notice status={problem.code === 'cancelled' ? 'cancelled' : 'error'} action={action}>
      <div>{problem.message}</div>
      {problem.detail && (
        <details className="muted">
          <summary>Technical detail</summary>
          {problem.detail}
        </details>
      )}
    </Notice>
  );
}
