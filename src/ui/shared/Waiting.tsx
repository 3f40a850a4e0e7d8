import { Button, Group, Progress, Text } from '@mantine/core';
import { useEffect, useState } from 'react';
import type { Progress as JobProgress } from '../../core/base/job';
import type { ClientJob } from '../backend/client';

const QUIET_MS = 300;

/** Progress and Cancel, for work that has taken long enough to notice. */
export function Waiting({ job, title, className }: { job: ClientJob; title: string; className?: string }) {
  const [progress, setProgress] = useState<Partial<JobProgress>>();
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const poll = () => {
      // Shown at once: a worker that is busy parsing cannot answer.
      setProgress((last) => last ?? {});
      job.progress().then((now) => {
        if (timer === undefined) return;
        setProgress(now ?? {});
        timer = setTimeout(poll, 200);
      });
    };
    timer = setTimeout(poll, QUIET_MS);
    return () => {
      clearTimeout(timer);
      timer = undefined;
    };
  }, [job]);
  if (!progress) return null;
  const { label, fraction } = progress;
  return (
    <Group className={className} wrap="nowrap" gap={14} style={{ flex: 'none' }}>
      <div style={{ flex: 1, minWidth: 0 }}>
        <Text className="clip" mb={4} role="status">
          {title} <span className="muted">{label && `· ${label}`}</span>
        </Text>
        {/* Without a graphics card, an animation would take a third of a core from the work itself. */}
        <Progress
          size="sm"
          value={(fraction ?? 1) * 100}
          striped={fraction === undefined}
          transitionDuration={0}
          aria-label={title}
        />
      </div>
      <Button onClick={() => job.cancel()}>Cancel</Button>
    </Group>
  );
}
