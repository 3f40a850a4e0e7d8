import { Button, Group, Text, VisuallyHidden } from '@mantine/core';
import { IconDownload, IconFileImport, IconPlayerPlay } from '@tabler/icons-react';
import { Link } from 'wouter';
import type { RunSummary } from '../../core/api/overview';
import { count, plural } from '../../core/base/words';
import type { SavedDtp } from '../../core/workspace/manifest';
import { useOverview } from '../backend/client';
import { paths } from '../paths';
import { runDtp } from '../run/run-dtp';
import { download, IconButton } from '../shared/buttons';
import { ParameterInputs } from '../shared/ParameterInputs';
import { pickFiles } from '../shared/pick-files';
import { StatusBadge } from '../shared/Status';
import { Trend } from '../shared/Trend';
import { when } from '../shared/when';

interface Props {
  onNewFiles(id: string, files: File[]): void;
}

function DtpRow({ saved, runs, onNewFiles }: Props & { saved: SavedDtp; runs: RunSummary[] }) {
  const { id, dtp } = saved;
  const last = runs.at(-1);
  const finished = last?.status === 'success' || last?.status === 'warning';
  return (
    <tr data-dtp={id}>
      <th scope="row" style={{ maxWidth: 0, width: '42%' }}>
        <Link href={paths.dtp(id)} className="clip" style={{ display: 'block', textDecoration: 'none' }}>
          {dtp.name}
        </Link>
        <Text size="xs" c="dimmed" fw={400}>
          {plural(dtp.operations.length, 'operation')}
        </Text>
        <ParameterInputs saved={saved} />
      </th>
      <td style={{ whiteSpace: 'nowrap' }}>
        {last ? (
          <Link href={paths.run(last.number)} style={{ textDecoration: 'none' }}>
            <StatusBadge status={last.status} />
            <Text size="xs" c="dimmed">
              {when(last.started)}
              {last.undone && ', undone'}
              {last.signed && ', signed off'}
              {last.outdated.length > 0 && ', out of date'}
            </Text>
          </Link>
        ) : (
          <span className="muted">Not run yet</span>
        )}
      </td>
      <td className="number">{finished && count(last.anomalies)}</td>
      <td>
        <Trend runs={runs} />
      </td>
      <td>
        <Group gap={6} justify="end" wrap="nowrap">
          {last?.hasReport && (
            <IconButton
              icon={IconDownload}
              label={`Latest report of ${dtp.name}`}
              onClick={() => download((job) => job.call('report', { audit: last.number, format: 'csv' }))}
            />
          )}
          <IconButton
            icon={IconFileImport}
            label={`New files for ${dtp.name}`}
            onClick={() => pickFiles((files) => onNewFiles(id, files))}
          />
          <Button
            leftSection={<IconPlayerPlay size={14} />}
            aria-label={`Run ${dtp.name}`}
            onClick={() => runDtp({ dtp: id })}
            style={{ flex: 'none' }}
          >
            Run
          </Button>
        </Group>
      </td>
    </tr>
  );
}

export function DtpTable(props: Props) {
  const { dtps, runs } = useOverview();
  return (
    <div className="card">
      <table className="table">
        <thead>
          <tr>
            <th>DTP</th>
            <th>Last run</th>
            <th className="number">Anomalies</th>
            <th>Trend</th>
            <th>
              <VisuallyHidden>Actions</VisuallyHidden>
            </th>
          </tr>
        </thead>
        <tbody>
          {dtps.map((saved) => (
            <DtpRow key={saved.id} saved={saved} runs={runs.filter(({ dtpId }) => dtpId === saved.id)} {...props} />
          ))}
        </tbody>
      </table>
    </div>
  );
}
