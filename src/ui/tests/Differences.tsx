import type { Differences as Found } from '../../core/expectations/differences';
import { count } from '../../core/words';
import { CellText } from '../grid/CellText';

/** Missing, extra and changed rows, the two sides next to each other, with differing cells marked. */
export function Differences({ found: { sides, rows, mismatches } }: { found: Found }) {
  if (rows.length === 0 && !mismatches.some(Boolean)) return null;
  const edge = (side: number, column: number) =>
    side + column === 0 || column > 0 ? undefined : { borderLeft: '2px solid var(--line)' };
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div className="card" style={{ overflow: 'auto', maxHeight: 520, flex: 'none' }} tabIndex={0}>
      <table className="table cells" aria-label="Differences">
        <thead>
          <tr>
            <th rowSpan={2}>Finding</th>
            {sides.map(({ name, fields }, side) => (
              <th key={side} colSpan={fields.length} scope="colgroup" style={edge(side, 0)}>
                {name}
              </th>
            ))}
          </tr>
          <tr>
            {sides.flatMap(({ fields }, side) =>
              fields.map((field, c) => (
                <th key={`${side} ${c}`} scope="col" style={edge(side, c)}>
                  {field}{' '}
                  {side === 0 && !!mismatches[c] && <span className="unseen">{count(mismatches[c])} differ</span>}
                </th>
              )),
            )}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ kind, cells, changed }, r) => (
            <tr key={r}>
              <td className="muted">{kind}</td>
              {sides.flatMap(({ fields }, side) =>
                fields.map((_, c) => (
                  <td key={`${side} ${c}`} style={edge(side, c)}>
                    {changed.includes(c) ? (
                      <mark className="differs">
                        <CellText cell={cells[side]?.[c]} />
                      </mark>
                    ) : (
                      <CellText cell={cells[side]?.[c]} />
                    )}
                  </td>
                )),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
