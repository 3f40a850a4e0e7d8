import { Button, VisuallyHidden } from '@mantine/core';
import type { GestureSummary } from '../../core/api/overview';
import { Part } from '../shared/Screen';
import { when } from '../shared/when';
import { takeBack } from '../shell/removing';

export function RecentChanges({ history }: { history: GestureSummary[] }) {
  return (
    <Part title="Recent changes" hint="Each can be taken back, unless something was built on it.">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <div className="card" style={{ maxHeight: 290, overflow: 'auto' }} tabIndex={0}>
        <table className="table" aria-label="Recent changes">
          <thead>
            <tr>
              <th>Change</th>
              <th>When</th>
              <th>
                <VisuallyHidden>Actions</VisuallyHidden>
              </th>
            </tr>
          </thead>
          <tbody>
            {history.toReversed().map((done) => (
              <tr key={done.id}>
                <td className="wrap">{done.title}</td>
                <td style={{ whiteSpace: 'nowrap' }}>{when(done.time)}</td>
                <td className="wrap muted" style={{ textAlign: 'right', width: '40%' }}>
                  {done.whyNot ? (
                    `Stays: ${done.whyNot}`
                  ) : (
                    <Button h={26} aria-label={`Take back ${done.title}`} onClick={() => takeBack(done)}>
                      Take back
                    </Button>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Part>
  );
}
