import { SimpleGrid, Stack, Text } from '@mantine/core';
import { Link } from 'wouter';
import { plural } from '../../core/base/words';
import { howRead, notesOn } from '../../core/reading/file-info';
import type { Audit } from '../../core/runs/audit';
import { paths } from '../paths';
import { Part } from '../shared/Screen';

/** What a run read. `names` has what each dataset is called now. */
export function Inputs({ audit, names }: { audit: Audit; names: Record<string, string> }) {
  return (
    <Part title="Inputs">
      <SimpleGrid cols={{ base: 1, lg: 2 }} spacing={12}>
        {audit.inputs.map(({ dataset, version, rowCount, files, query, from }) => (
          <Stack key={dataset} className="card" p={12} gap={8}>
            <Text className="wrap">
              <Link href={paths.dataset(names[dataset] ?? dataset)}>{names[dataset] ?? dataset}</Link>{' '}
              <span className="muted">
                {(names[dataset] ?? dataset) !== dataset && `then called ${dataset}, `}
                version {version}, {from ? `as ${from} left it` : 'as loaded'},{' '}
                {rowCount === undefined ? 'on Trino' : plural(rowCount, 'row')}
              </span>
            </Text>
            {query && (
              <Text size="xs" c="dimmed" className="wrap">
                From {query.connection}: {query.query}
              </Text>
            )}
            {files.map((file) => (
              <Text key={file.name} size="xs" c="dimmed" className="wrap">
                {file.name}: {howRead(file)}. {notesOn(file).join(' ')}
                <br />
                SHA-256 {file.sha256}
              </Text>
            ))}
          </Stack>
        ))}
      </SimpleGrid>
    </Part>
  );
}
