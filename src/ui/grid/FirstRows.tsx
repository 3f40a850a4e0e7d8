import type { View } from '../../core/api/views';
import { useQuery } from '../backend/use-query';
import { ProblemNotice } from '../shared/Status';
import { columnsOf, NearText } from './CellText';

interface Props {
  view: View;
  label: string;
  rows?: number;
  keyFields?: string[];
  hidden?: string[];
}

/** The top of a view, as a plain table. */
export function FirstRows({ view, label, rows = 10, keyFields, hidden }: Props) {
  const { data, problem } = useQuery('page', { view, from: 0, to: rows }, { keep: true });
  if (problem) return <ProblemNotice problem={problem} />;
  if (!data) return null;
  const columns = columnsOf(data, hidden, keyFields).map((column) => ({
    ...column,
    className: [column.number && 'number', column.ours ? 'muted' : keyFields?.includes(column.name) && 'key']
      .filter(Boolean)
      .join(' '),
  }));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <div style={{ overflowX: 'auto' }} tabIndex={0}>
      <table className="table cells" aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ at, name, className }) => (
              <th key={at} scope="col" className={className}>
                {name}
              </th>
            ))}
            <td style={{ width: '100%', background: 'var(--panel)', padding: 0 }} aria-hidden />
          </tr>
        </thead>
        <tbody>
          {data.rows.map((row, r) => (
            <tr key={r}>
              {columns.map(({ at, ours, beside = -1, className }) => (
                <td key={at} className={className}>
                  <NearText cell={row[at]} other={row[beside]} ours={ours} />
                </td>
              ))}
              <td aria-hidden style={{ padding: 0 }} />
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
