import { Group } from '@mantine/core';
import type { TableId } from '../../core/api/views';
import { plural } from '../../core/base/words';
import type { Audit } from '../../core/runs/audit';
import { markField } from '../../core/tables/table';
import { useOverview } from '../backend/client';
import { DownloadButton, EXPORTS, ExportButton } from '../shared/buttons';
import { Part } from '../shared/Screen';

/** The datasets as a run left them, where the screen's own "Download result" does not say it all. */
export function Results({ run, audit }: { run: number; audit: Audit }) {
  const made = audit.results.map(({ dataset, table }) => ({
    dataset,
    id: { audit: run, dataset } as TableId,
    rows: table.remote ? 'on Trino' : plural(table.rowCount, 'row'),
    hasRecords: !!markField(table),
  }));
  // A new file that came with the run changes records too, even if no operation does.
  const merged = useOverview().datasets.flatMap(({ name: dataset, versions }) => {
    const own = versions.findLast((version) => version.run === run);
    if (!own?.loaded || !own.ownsKeys) return [];
    return { dataset, id: { dataset, version: own.number }, rows: plural(own.rowCount, 'row'), hasRecords: true };
  });
  const results = [...made, ...merged.filter(({ dataset }) => !made.some((other) => other.dataset === dataset))];
  if (results.length < 2 && !results.some(({ hasRecords }) => hasRecords)) return null;
  return (
    <Part
      title="Results"
      hint="The datasets as this run left them. “Changes” are the records that it added or changed."
    >
      <div className="card">
        <table className="table" aria-label="Results">
          <tbody>
            {results.map(({ dataset, id, rows, hasRecords }) => (
              <tr key={dataset}>
                <th scope="row" className="wrap">
                  {dataset}
                </th>
                <td className="number">{rows}</td>
                <td>
                  <Group gap={8} justify="end">
                    {hasRecords && (
                      <DownloadButton
                        label="Download changes"
                        formats={EXPORTS}
                        make={(job, format) => job.call('exportChanges', { dataset, run, format })}
                      />
                    )}
                    <ExportButton label="Download" table={id} title={dataset} />
                  </Group>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Part>
  );
}
