import { Stack, Text } from '@mantine/core';
import type { OperationAudit } from '../../core/runs/audit';
import { count } from '../../core/words';
import type { AuditId } from '../../core/workspace/workspace';
import { CellText } from '../grid/CellText';
import { DataGrid } from '../grid/DataGrid';

/** Missing, extra and changed rows. A changed row's two sides are one above the other, with differing cells marked. */
export function Differences({ audit, step }: { audit: AuditId; step: OperationAudit }) {
  if (!step.differences) return null;
  const { sides, rows, mismatches, count: all = rows.length } = step.differences;
  if (rows.length === 0 && !mismatches.some(Boolean)) return null;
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
                  {!!mismatches[c] && <span className="unseen">{count(mismatches[c])} differ</span>}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.flatMap(({ kind, cells, changed }, r) =>
              cells.flatMap((own, side) =>
                own ? (
                  <tr key={`${r} ${side}`}>
                    <td className="muted">{side === 0 || !cells[0] ? kind : ''}</td>
                    <td className="muted" style={{ maxWidth: 140 }} title={sides[side]?.name}>
                      {sides[side]?.name}
                    </td>
                    {own.map((cell, c) => (
                      <td key={c}>
                        {changed.includes(c) ? (
                          <mark className="differs">
                            <CellText cell={cell} />
                          </mark>
                        ) : (
                          <CellText cell={cell} />
                        )}
                      </td>
                    ))}
                  </tr>
                ) : (
                  []
                ),
              ),
            )}
          </tbody>
        </table>
      </div>
      {all > rows.length &&
        step.anomalies.map(({ dataset, count: own, keyFields }, set) => (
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
        ))}
    </>
  );
}
