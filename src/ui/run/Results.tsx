import { Group } from '@mantine/core';
import type { Audit } from '../../core/runs/audit';
import { markField } from '../../core/tables/table';
import { plural } from '../../core/words';
import { DownloadButton, EXPORTS, ExportButton } from '../shared/buttons';
import { Part } from '../shared/Screen';

/** The datasets as a run left them, where the screen's own "Download result" does not say it all. */
export function Results({ run, audit: { results } }: { run: number; audit: Audit }) {
  if (results.length < 2 && !results.some(({ table }) => markField(table))) return null;
  return (
    <Part
      title="Results"
      hint="The datasets as this run left them. “Changes” are the records that it added or changed."
    >
      <div className="card">
        <table className="table" aria-label="Results">
          <tbody>
            {results.map(({ dataset, table }) => (
              <tr key={dataset}>
                <th scope="row" className="wrap">
                  {dataset}
                </th>
                <td className="number">{table.remote ? 'on Trino' : plural(table.rowCount, 'row')}</td>
                <td>
                  <Group gap={8} justify="end">
                    {markField(table) && (
                      <DownloadButton
                        label="Download changes"
                        formats={EXPORTS}
                        make={(job, format) => job.call('exportChanges', { dataset, run, format })}
                      />
                    )}
                    <ExportButton label="Download" table={{ audit: run, dataset }} title={dataset} />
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
