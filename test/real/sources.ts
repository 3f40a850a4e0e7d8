import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Project } from '../../src/node/project/project';
import { scratchFolder } from '../support';

/** A project file whose data sources are given as `{ name: [provider, connection string] }`. */
export const projectOf = (sources, Tests = []) =>
  stringify({
    'Data Sources': Object.entries(sources).map(([Name, [Provider, text]]) => ({
      Name,
      Provider,
      'Connection string': text,
    })),
    Tests,
  });

/** A query's rows, each as its cells joined by `|`, or else the message of its failure. */
export async function rowsFrom(provider, connectionString, query = 'SELECT 1', signal = new AbortController().signal) {
  const project = new Project(scratchFolder()('p.cat.yaml', projectOf({ S: [provider, connectionString] })));
  onTestFinished(() => project.close());
  const rows = [];
  try {
    for await (const batch of project.query({ connection: 'S', query }, { signal, report() {} }))
      rows.push(...batch.rows.map((row) => row.join('|')));
    return rows;
  } catch (error) {
    return error.message;
  }
}
