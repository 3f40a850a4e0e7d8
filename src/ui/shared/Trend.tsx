import type { RunSummary } from '../../core/api/overview';
import { count } from '../../core/base/words';

/** Anomalies per finished run, oldest first. */
export function Trend({
  runs,
  most = 12,
  height = 24,
  step = 8,
}: {
  runs: RunSummary[];
  most?: number;
  height?: number;
  step?: number;
}) {
  const shown = runs.filter(({ status }) => status === 'success' || status === 'warning').slice(-most);
  if (shown.length === 0) return null;
  const peak = Math.max(1, ...shown.map(({ anomalies }) => anomalies));
  return (
    <svg
      width={most * step}
      height={height}
      role="img"
      aria-label={`Anomalies by run: ${shown.map(({ anomalies }) => count(anomalies)).join(', ')}`}
      style={{ display: 'block' }}
    >
      {shown.map(({ number, anomalies }, at) => {
        const bar = Math.max(2, (anomalies / peak) * height);
        return (
          <rect
            key={number}
            x={at * step}
            y={height - bar}
            width={step * 0.7}
            height={bar}
            rx={1}
            fill="var(--accent)"
            opacity={at === shown.length - 1 ? 1 : 0.45}
          >
            <title>{`Run ${number}: ${count(anomalies)}`}</title>
          </rect>
        );
      })}
    </svg>
  );
}
