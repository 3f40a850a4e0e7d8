import { Stack, Text } from '@mantine/core';
import { count } from '../../core/base/words';
import type { OperationAudit } from '../../core/runs/audit';
import { groupsOf } from '../../core/runs/audit';
import { grouped } from '../../core/values/money';
import type { AuditId } from '../../core/workspace/workspace';
import { CellText } from '../grid/CellText';
import { DataGrid } from '../grid/DataGrid';

/** Findings with members on several sides. A finding's members are one above the other, with differing cells marked. */
export function SideBySide({ audit, step }: { audit: AuditId; step: OperationAudit }) {
  const groups = groupsOf(step);
  if (!groups) return null;
  const { sides, first: rows, markedCounts, count: all } = groups;
  if (rows.length === 0 && !markedCounts.some(Boolean)) return null;
  const [{ fields = [] } = {}, second] = sides;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <div className="card" style={{ overflow: 'auto', maxHeight: 520, flex: 'none' }} tabIndex={0}>
        <table className="table cells" aria-label="Differences">
          <thead>
            <tr>
              <th>Finding</th>
              <th>In</th>
              {fields.map((field, c) => (
                <th key={c} scope="col">
                  {[...new Set([field, second?.fields[c] ?? field])].join(' / ')}{' '}
                  {!!markedCounts[c] && <span className="unseen">{count(markedCounts[c])} differ</span>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.flatMap(({ label, members, marked, amount }, r) =>
              members.map(({ side, cells }, m) => (
                <tr key={`${r} ${m}`}>
                  <td className="muted">{m === 0 && `${label}${amount ? ` (${grouped(amount)})` : ''}`}</td>
                  <td className="muted" style={{ maxWidth: 140 }} title={sides[side]?.name}>
                    {sides[side]?.name}
                  </td>
                  {cells.map((cell, c) => (
                    <td key={c}>
                      {marked.includes(c) ? (
                        <mark className="differs">
                          <CellText cell={cell} />
                        </mark>
                      ) : (
                        <CellText cell={cell} />
                      )}
                    </td>
                  ))}
                </tr>
              )),
            )}
          </tbody>
        </table>
      </div>
      {all > rows.length &&
        step.anomalies.map(
          ({ dataset, count: own, keyFields }, set) =>
            own > 0 && (
              <Stack key={set} gap={6} flex="none">
                <Text c="dimmed">
                  Above are the first {count(rows.length)} of {count(all)}. All {count(own)} in {dataset}:
                </Text>
                <Stack className="card" gap={0} h={320}>
                  <DataGrid
                    view={{ findings: { audit, operation: step.index, set }, show: 'rows' }}
                    label={`All that differs in ${dataset}`}
                    keyFields={keyFields}
                    hidden={['Input file']}
                  />
                </Stack>
              </Stack>
            ),
        )}
    </>
  );
}
