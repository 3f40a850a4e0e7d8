import { Button, Group, Text, Title } from '@mantine/core';
import { differenceWarnings } from '../../core/reading/file-info';
import { operationTitle } from '../../core/reports/report';
import { inputNotes, openFindings } from '../../core/runs/audit';
import type { Query } from '../backend/use-query';
import { Findings } from '../run/Findings';
import { FollowUp } from '../run/FollowUp';
import type { Mend } from '../run/remedies';
import { Verdict } from '../run/Verdict';
import { ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';

/** Nothing has been deleted yet. */
const asPreview = (message: string) => message.replace(/^Deleted /, 'Would delete ');

export function Preview({
  query,
  index,
  onMend,
}: {
  query: Query<'preview'>;
  index: number;
  onMend(mend: Mend): void;
}) {
  const { data, problem, job, retry } = query;
  const step = data?.audit.operations.find((found) => found.index === index);
  const blocker = step?.status === 'skipped' ? data?.audit.operations.find((found) => found.problem) : undefined;
  const shown = blocker ?? step;
  // A form that is not filled in yet is not a failure.
  const unfinished = shown?.problem?.code === 'settings' || shown?.problem?.place?.formula === '';
  const differences = differenceWarnings(data?.audit.inputs.flatMap(({ files }) => files) ?? []);
  return (
    <section aria-label="Preview" aria-busy={!!job}>
      <Group gap={8} align="baseline" h={30} style={{ flex: 'none', alignContent: 'center' }}>
        <Title order={2}>Preview</Title>
        <Text size="xs" c="dimmed">
          All rows, with nothing changed or saved
        </Text>
      </Group>
      {job && <Waiting job={job} title="Previewing" />}
      {problem && <ProblemNotice problem={problem} action={<Button onClick={retry}>Preview again</Button>} />}
      {data && shown && (
        <div
          style={{
            display: 'flex',
            flexDirection: 'column',
            gap: 12,
            flex: 1,
            opacity: job ? 0.6 : 1,
            transition: job && 'opacity 0s 0.4s',
          }}
        >
          <Verdict
            status={unfinished ? 'info' : shown.status === 'success' && differences.length ? 'warning' : shown.status}
            messages={
              blocker
                ? [`${operationTitle(blocker)} cannot run yet.`, ...blocker.messages]
                : [
                    ...shown.messages.map(asPreview),
                    ...(shown.problem ? [] : [...differences, ...inputNotes(data.audit)]),
                  ]
            }
            step={shown}
            action={<FollowUp step={shown} />}
            onMend={onMend}
          />
          {(shown.anomalies.length ? openFindings(shown) : [undefined]).map((_, set) => (
            <Findings key={set} id={data.id} audit={data.audit} step={shown} set={set} fill onMend={onMend} />
          ))}
        </div>
      )}
    </section>
  );
}
