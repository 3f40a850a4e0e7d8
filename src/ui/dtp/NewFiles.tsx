import { Button, Group, Modal, Select, Stack, Text } from '@mantine/core';
import { IconPlayerPlay } from '@tabler/icons-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { Upload } from '../../core/reading/read-file';
import type { ParameterValues } from '../../core/sql/parameters';
import { inputsOf } from '../../core/workspace/dtps';
import type { Load } from '../../core/workspace/loading';
import { act } from '../backend/act';
import { type ClientJob, upload, useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { runDtp } from '../run/run-dtp';
import { ParameterInputs } from '../shared/ParameterInputs';
import { pickFiles } from '../shared/pick-files';
import { Part } from '../shared/Screen';
import { ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';
import { useDroppedFiles } from '../shell/dropping';
import { ArrivalNotes, blocksRun } from './ArrivalNotes';

/** "Next month": which dataset each file replaces, and what has changed, before the run. */
export default function NewFiles({
  id,
  files,
  parameters = {},
  onClose,
}: {
  id: string;
  files: File[];
  parameters?: ParameterValues;
  onClose(): void;
}) {
  const dtp = useOverview().dtps.find((saved) => saved.id === id)?.dtp;
  const [placed, setPlaced] = useState<{ upload: Upload; dataset: string | null }[]>();
  const [renames, setRenames] = useState(new Map<string, string | null>());
  const [values, setValues] = useState(parameters);

  const receive = (dropped: File[]) =>
    act('Looking at the files', async (job) => {
      const uploads = await Promise.all(dropped.map(upload));
      const guesses = await job.call('guessDatasets', { id, uploads });
      const others = (before: typeof placed = []) =>
        before.filter((old) => !uploads.some(({ name }) => name === old.upload.name));
      setPlaced((before) => [
        ...others(before),
        ...uploads.map((file, at) => ({ upload: file, dataset: guesses[at] ?? null })),
      ]);
    });
  const receiveFirst = useEffectEvent(() => void receive(files));
  useEffect(() => receiveFirst(), []);
  useDroppedFiles(receive);

  const inputs = dtp ? inputsOf(dtp) : [];
  const loads: Load[] = inputs
    .map((dataset) => ({
      dataset,
      uploads: placed?.filter((item) => item.dataset === dataset).map((item) => item.upload) ?? [],
    }))
    .filter(({ uploads }) => uploads.length);
  const { data: arrivals, job, problem } = useQuery('checkArrivals', placed && { id, loads });
  const renamedIn = (dataset: string) => (field: string) => {
    const key = JSON.stringify([dataset, field]);
    const arrival = arrivals?.find((found) => found.dataset === dataset);
    const header = renames.has(key) ? renames.get(key) : arrival?.vanished.find((gone) => gone.field === field)?.likely;
    return header && arrival?.added.includes(header) ? header : undefined;
  };
  const load = (working: ClientJob) => {
    const withRenames = loads.map((item) => {
      const vanished = arrivals?.find(({ dataset }) => dataset === item.dataset)?.vanished ?? [];
      const rename = vanished.flatMap(({ field }) =>
        [renamedIn(item.dataset)(field) ?? []].flat().map((from) => ({ from, to: field })),
      );
      return rename.length ? { ...item, reading: { rename } } : item;
    });
    onClose();
    return working.call('loadForDtp', { id, loads: withRenames });
  };
  const loadable = !!arrivals && loads.length > 0 && !arrivals.some((arrival) => arrival.problem);

  return (
    <Modal opened onClose={onClose} title={`New files for ${dtp?.name}`} size={720}>
      <Stack gap={18}>
        <Part order={3} title="Which dataset each file replaces">
          {placed?.map((item, at) => (
            <Group key={item.upload.file} justify="space-between" wrap="nowrap">
              <Text className="clip">{item.upload.name}</Text>
              <Select
                w={230}
                flex="none"
                aria-label={`Dataset for ${item.upload.name}`}
                placeholder="Not used"
                leftSection="→"
                allowDeselect
                data={inputs}
                value={item.dataset}
                onChange={(dataset) => setPlaced(placed.with(at, { ...item, dataset }))}
              />
            </Group>
          ))}
        </Part>
        <Part order={3} title="What changed">
          {job && <Waiting job={job} title="Comparing" />}
          {problem && <ProblemNotice problem={problem} />}
          {arrivals?.map((arrival) => (
            <ArrivalNotes
              key={arrival.dataset}
              arrival={arrival}
              renamedTo={renamedIn(arrival.dataset)}
              onRename={(field, header) =>
                setRenames(new Map(renames).set(JSON.stringify([arrival.dataset, field]), header))
              }
            />
          ))}
        </Part>
        <ParameterInputs parameters={dtp?.parameters} values={values} onChange={setValues} />
        <Group gap="xs">
          <Button mr="auto" onClick={() => pickFiles(receive)}>
            Add more files
          </Button>
          <Button disabled={!loadable} onClick={() => act('Loading the files', load)}>
            Load without running
          </Button>
          <Button
            variant="filled"
            leftSection={<IconPlayerPlay size={14} />}
            disabled={!loadable || arrivals.some((arrival) => blocksRun(arrival, renamedIn(arrival.dataset)))}
            onClick={() => runDtp(id, values, load)}
          >
            Run
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
