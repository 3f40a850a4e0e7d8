import { Text, UnstyledButton } from '@mantine/core';
import { count } from '../../core/base/words';
import { operationTitle } from '../../core/reports/report';
import { engineOf, type OperationAudit, reportedCount } from '../../core/runs/audit';
import { StatusBadge } from '../shared/Status';
import { duration } from '../shared/when';

export function AuditTable({
  steps,
  current,
  onChoose,
}: {
  steps: OperationAudit[];
  current?: OperationAudit;
  onChoose(index: number): void;
}) {
  const number = (n: number | undefined) => <td className="number">{n === undefined ? '' : count(n)}</td>;
  return (
    <div className="card">
      <table className="table" aria-label="Audit">
        <thead>
          <tr>
            <th>Operation</th>
            <th>Status</th>
            <th className="number">Rows in</th>
            <th className="number">Rows out</th>
            <th className="number">Reported</th>
            <th className="number">Time</th>
          </tr>
        </thead>
        <tbody>
          {steps.map((step) => (
            <tr key={step.index} data-current={(steps.length > 1 && step === current) || undefined}>
              <th scope="row" style={{ width: '55%' }}>
                <UnstyledButton
                  fz={13}
                  w="100%"
                  className="wrap"
                  aria-pressed={step === current}
                  onClick={() => onChoose(step.index)}
                >
                  {operationTitle(step)}
                  {step.remote && <span className="muted"> · on {engineOf(step)}</span>}
                  {steps.length > 1 && (
                    <Text span display="block" size="xs" c="dimmed" fw={400}>
                      {step.messages[0]}
                    </Text>
                  )}
                </UnstyledButton>
              </th>
              <td>
                <StatusBadge status={step.status} />
              </td>
              {number(step.counts.rowsIn)}
              {number(step.counts.rowsOut ?? step.counts.rowsIn)}
              {number(step.anomalies.length ? reportedCount(step) : undefined)}
              <td className="number muted" style={{ whiteSpace: 'nowrap' }}>
                {step.status !== 'skipped' && duration(step.milliseconds)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
