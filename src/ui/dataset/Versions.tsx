import { Button, Group, Modal, VisuallyHidden } from '@mantine/core';
import { IconTrash } from '@tabler/icons-react';
import type { DatasetSummary, VersionSummary } from '../../core/api/overview';
import { count, list } from '../../core/base/words';
import { IconButton } from '../shared/buttons';
import { when } from '../shared/when';
import { CAN_BE_TAKEN_BACK, remove, restore } from '../shell/removing';

export const origin = (version: VersionSummary): string =>
  `${version.restored ? `version ${version.restored} restored, ` : ''}${sourceOf(version)}`;

const sourceOf = ({ loaded, files, run, query }: VersionSummary) =>
  query
    ? `from ${query.connection}: ${query.query}`
    : loaded
      ? `from ${list(
          files.map(({ name }) => name),
          3,
        )}`
      : `made by run ${run}`;

export function Versions({
  dataset,
  onShow,
  onClose,
}: {
  dataset: DatasetSummary;
  onShow(version: number): void;
  onClose(): void;
}) {
  const removeVersion = (version: number) =>
    remove(
      { method: 'deleteVersions', request: { dataset: dataset.name, versions: [version] } },
      `Delete version ${version}?`,
      () => `Past runs keep their reports. ${CAN_BE_TAKEN_BACK}`,
    );
  return (
    <Modal opened onClose={onClose} title={`Versions of ${dataset.name}`} size="xl">
      <table className="table">
        <thead>
          <tr>
            <th>Version</th>
            <th>When</th>
            <th>Origin</th>
            <th className="number">Rows</th>
            <th>
              <VisuallyHidden>Actions</VisuallyHidden>
            </th>
          </tr>
        </thead>
        <tbody>
          {dataset.versions.toReversed().map((version) => (
            <tr key={version.number}>
              <td>{version.number}</td>
              <td>{when(version.created)}</td>
              <td className="wrap">{origin(version)}</td>
              <td className="number">{count(version.rowCount)}</td>
              <td>
                <Group gap={4} justify="end" wrap="nowrap">
                  <Button aria-label={`Show version ${version.number}`} onClick={() => onShow(version.number)}>
                    Show
                  </Button>
                  <Button
                    aria-label={`Restore version ${version.number}`}
                    disabled={version === dataset.versions.at(-1)}
                    onClick={() => restore(dataset.name, version.number)}
                  >
                    Restore
                  </Button>
                  <IconButton
                    icon={IconTrash}
                    label={`Delete version ${version.number}`}
                    disabled={!version.deletable}
                    onClick={() => removeVersion(version.number)}
                  />
                </Group>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Modal>
  );
}
