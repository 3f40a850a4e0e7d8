import { Button, Group, NativeSelect } from '@mantine/core';
import type { RunSummary } from '../../core/api/overview';
import { list } from '../../core/base/words';
import type { Audit } from '../../core/runs/audit';
import { hasVerdict, type Load } from '../../core/workspace/manifest';
import { act } from '../backend/act';
import { useOverview } from '../backend/client';
import { Notice } from '../shared/Status';
import { when } from '../shared/when';
import { runDtp } from './run-dtp';
import { Signed } from './SignOff';

/** What a reader must know beside the verdict: whether the run still stands, and what is odd about its inputs. */
export function Standing({ run, audit, unsaved }: { run: RunSummary; audit: Audit; unsaved: Load[] }) {
  const { dtps, runs } = useOverview();
  const { number, dtpId: id } = run;
  const isLatest = dtps.some((saved) => saved.id === id) && runs.findLast(({ dtpId }) => dtpId === id) === run;
  const names = unsaved.flatMap(({ uploads }) => uploads.map(({ name }) => name));
  const withFiles = (
    <Group gap={8} wrap="nowrap">
      <Button
        onClick={() => act('Loading the files', (job) => job.call('loadFiles', { id, loads: unsaved, anyway: true }))}
      >
        Load them anyway
      </Button>
      <Button onClick={() => runDtp({ dtp: id, again: number })}>Try again with them</Button>
    </Group>
  );
  return (
    <>
      {run.undone && (
        <Notice status="info">This run was undone: what it loaded and changed has been taken back.</Notice>
      )}
      {run.signed && <Signed run={number} signed={run.signed} />}
      {names.length > 0 && !run.undone && (
        <Notice status="info" action={isLatest && withFiles}>
          The run did not finish, so it did not load {list(names, 3)}.
        </Notice>
      )}
      {run.outdated.length > 0 && (
        <Notice status={isLatest && !run.signed ? 'warning' : 'info'}>Since this run: {run.outdated.join(' ')}</Notice>
      )}
      {audit.inputs
        .filter(({ warnings }) => warnings?.length)
        .map(({ dataset, warnings }) => (
          <Notice key={dataset} status="warning">
            {dataset}: {warnings?.join(' ')}
          </Notice>
        ))}
    </>
  );
}

/** Chooses the earlier run that this one is compared with. */
export function BaselinePicker({ run }: { run: RunSummary }) {
  const earlier = useOverview().runs.filter(
    (other) =>
      other.dtpId === run.dtpId && other.number < run.number && (hasVerdict(other) || other.number === run.baseline),
  );
  if (earlier.length === 0 || !hasVerdict(run)) return null;
  const choose = (baseline?: number) => act('Saving', (job) => job.call('setBaseline', { run: run.number, baseline }));
  return (
    <NativeSelect
      size="xs"
      label="Compared with"
      styles={{ root: { display: 'flex', gap: 8, alignItems: 'center', alignSelf: 'end', marginBottom: -16 } }}
      disabled={!!run.signed}
      data={[
        { value: '', label: 'No earlier run' },
        ...earlier.toReversed().map(({ number, started, signed }) => ({
          value: String(number),
          label: `Run ${number}, ${when(started)}${signed ? ', signed off' : ''}`,
        })),
      ]}
      value={earlier.some(({ number }) => number === run.baseline) ? String(run.baseline) : ''}
      onChange={(event) => choose(Number(event.target.value) || undefined)}
    />
  );
}
