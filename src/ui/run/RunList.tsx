import { Button, Text } from '@mantine/core';
import { useState } from 'react';
import { Link } from 'wouter';
import type { RunSummary } from '../../core/api/overview';
import { count } from '../../core/base/words';
import { paths } from '../paths';
import { StatusBadge } from '../shared/Status';
import { when } from '../shared/when';

const AT_A_TIME = 50;

export function RunList({ runs, named }: { runs: RunSummary[]; named?: boolean }) {
  const [shown, setShown] = useState(AT_A_TIME);
  if (runs.length === 0) return <Text c="dimmed">No runs yet.</Text>;
  return (
    <>
      <div className="card">
        <table className="table" aria-label="Runs">
          <thead>
            <tr>
              <th>Run</th>
              <th>When</th>
              <th>Status</th>
              <th className="number">Anomalies</th>
              <th>Verdict</th>
            </tr>
          </thead>
          <tbody>
            {runs
              .slice(-shown)
              .reverse()
              .map((run) => (
                <tr key={run.number}>
                  <th scope="row" className="wrap" style={{ minWidth: 90 }}>
                    <Link href={paths.run(run.number)}>
                      {named ? `${run.number}. ${run.dtp}` : `Run ${run.number}`}
                    </Link>
                  </th>
                  <td style={{ whiteSpace: 'nowrap' }}>{when(run.started)}</td>
                  <td>
                    <StatusBadge status={run.status} />
                  </td>
                  <td className="number">
                    {(run.status === 'success' || run.status === 'warning') && count(run.anomalies)}
                  </td>
                  <td className="wrap">
                    {run.undone && <b>Undone. </b>}
                    {run.signed && <b>Signed off by {run.signed.name}. </b>}
                    {run.verdict}
                  </td>
                </tr>
              ))}
          </tbody>
        </table>
      </div>
      {runs.length > shown && <Button onClick={() => setShown(shown + AT_A_TIME)}>Show earlier runs</Button>}
    </>
  );
}
