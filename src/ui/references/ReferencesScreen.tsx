import { Button, Stack, UnstyledButton } from '@mantine/core';
import { IconUpload } from '@tabler/icons-react';
import { useState } from 'react';
import { Link } from 'wouter';
import type { Result } from '../../core/api/backend';
import { count } from '../../core/base/words';
import { LOG } from '../../core/steps/log-name';
import { act } from '../backend/act';
import { upload, useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { DataGrid } from '../grid/DataGrid';
import { go, paths } from '../paths';
import { runDtp } from '../run/run-dtp';
import { DownloadButton, EXPORTS } from '../shared/buttons';
import { pickFiles } from '../shared/pick-files';
import { Blank, Body, Part, Screen } from '../shared/Screen';
import { Notice, ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';

type Relation = Result<'relations'>[number];

/** An ordinary run of Load Records, so it has an audit and can be undone. */
async function loadBack({ source: target, businessKey }: Relation, files: File[]) {
  const source = `${target} late records`;
  const dtp = {
    name: `Late records for ${target}`,
    operations: [
      {
        operation: 'load-records' as const,
        target,
        source,
        match: businessKey.map((field) => ({ target: field, source: field })),
        openKeysOnly: true,
      },
    ],
  };
  const uploads = await act('Loading records', () => Promise.all(files.map(upload)));
  if (uploads) await runDtp({ dtp, loads: [{ dataset: source, uploads }] });
}

function Keys({ relation, version }: { relation: Relation; version: string }) {
  const { number, source, target, fields, open, keys } = relation;
  const actions = open > 0 && (
    <>
      <DownloadButton
        label="Download open keys"
        formats={EXPORTS}
        make={(job, format) => job.call('exportOpenKeys', { dataset: source, format })}
      />
      <Button leftSection={<IconUpload size={15} />} onClick={() => pickFiles((files) => loadBack(relation, files))}>
        Load them back
      </Button>
    </>
  );
  return (
    <Part
      title={`${fields.join(', ')} of ${target} in ${source}`}
      hint={
        open > 0 &&
        'Download the open keys, fill in the other fields, and load the sheet back. Rows left blank stay open.'
      }
      actions={actions}
    >
      {keys === 0 ? (
        <Notice status="success">No key of this relation has ever been missing.</Notice>
      ) : (
        <Stack className="card" gap={0} h={Math.min(480, 50 + 28 * keys)}>
          <DataGrid key={version} view={{ relation: number }} label="Keys" keyFields={relation.businessKey} />
        </Stack>
      )}
    </Part>
  );
}

export default function ReferencesScreen() {
  const { datasets } = useOverview();
  const version = datasets.map(({ versions }) => versions.at(-1)?.id).join();
  const { data: relations, problem, job } = useQuery('relations', {}, { version });
  const [chosen, choose] = useState<number>();
  const current =
    relations?.find(({ number }) => number === chosen) ?? relations?.find(({ open }) => open) ?? relations?.[0];
  const log = datasets.some(({ name }) => name === LOG) && (
    <Button onClick={() => go(paths.dataset(LOG))}>Open the log</Button>
  );
  return (
    <Screen title="Missing references" about="Records that facts refer to, and that have not arrived" actions={log}>
      <Body>
        {job && <Waiting job={job} title="Counting" />}
        {problem && <ProblemNotice problem={problem} />}
        {relations?.length === 0 && (
          <Blank
            order={2}
            title="No references yet"
            text="Add Resolve Missing References to a DTP and run it. Each missing record then gets a placeholder, and is listed here until it arrives."
          />
        )}
        {current && (
          <div className="card">
            <table className="table" aria-label="Relations">
              <thead>
                <tr>
                  <th>Relation</th>
                  <th>Referring dataset</th>
                  <th>Referenced dataset</th>
                  <th className="number">Open placeholders</th>
                  <th className="number">Retired records</th>
                  <th className="number">Facts waiting</th>
                  <th className="number">Facts with an empty key</th>
                  <th>Open since</th>
                </tr>
              </thead>
              <tbody>
                {relations?.map(({ number, fields, target, source, open, retired, waiting, withEmptyKey, since }) => (
                  <tr key={number} data-current={number === current.number || undefined}>
                    <th scope="row">
                      <UnstyledButton
                        fz={13}
                        w="100%"
                        mih={24}
                        className="wrap"
                        aria-pressed={number === current.number}
                        onClick={() => choose(number)}
                      >
                        {number}. {fields.join(', ')}
                      </UnstyledButton>
                    </th>
                    {[target, source].map((name, at) => (
                      <td key={at} className="wrap">
                        <Link href={paths.dataset(name)}>{name}</Link>
                      </td>
                    ))}
                    <td className="number">{count(open)}</td>
                    <td className="number">{count(retired)}</td>
                    <td className="number">{count(waiting)}</td>
                    <td className="number">{count(withEmptyKey)}</td>
                    <td>{since && <Link href={paths.run(since)}>run {since}</Link>}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
        {current && <Keys relation={current} version={version} />}
      </Body>
    </Screen>
  );
}
