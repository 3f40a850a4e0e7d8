import { Button, Group, Modal, Select, Stack, Text } from '@mantine/core';
import { IconPlayerPlay } from '@tabler/icons-react';
import { useEffect, useEffectEvent, useState } from 'react';
import type { Upload } from '../../core/reading/read-file';
import { inputsOf } from '../../core/workspace/dtps';
import type { Load } from '../../core/workspace/manifest';
import { act } from '../backend/act';
import { upload, useOverview } from '../backend/client';
import { allSaved } from '../backend/unsaved';
import { useQuery } from '../backend/use-query';
import { addFiles } from '../home/arrivals';
import { runDtp } from '../run/run-dtp';
import { ParameterInputs } from '../shared/ParameterInputs';
import { pickFiles } from '../shared/pick-files';
import { Part } from '../shared/Screen';
import { ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';
import { useDroppedFiles } from '../shell/dropping';
import { ArrivalNotes } from './ArrivalNotes';
import { type Answers, answered, blocksLoad, blocksRun } from './arrival-answers';

interface Props {
  /** The DTP that the files are for, or else their one dataset. */
  id?: string;
  dataset?: string;
  files: File[];
  /** Files that came with a run that did not finish. They are offered too, unless new ones replace them. */
  unsaved?: Load[];
  /** Whether files that fit none of the DTP's datasets become new ones, without this dialog's questions. */
  mayBeUnrelated?: boolean;
  onClose(): void;
}

interface Placed {
  upload: Upload;
  dataset: string | null;
}

/** Says why a file is for no dataset, if it cannot be read at all. */
function WhyUnread({ upload: file }: { upload: Upload }) {
  const { problem } = useQuery('readLines', { uploads: [file], reading: {}, at: 0 });
  return problem && <ProblemNotice problem={problem} />;
}

/** "Next month": which dataset each file is for, and what has changed, before anything is loaded. */
export default function NewFiles({ id, dataset: only, files, unsaved = [], mayBeUnrelated, onClose }: Props) {
  const saved = useOverview().dtps.find((each) => each.id === id);
  const [placed, setPlaced] = useState<Placed[]>();
  const [received, setReceived] = useState<File[]>([]);
  const [answers, setAnswers] = useState<Record<string, Answers>>({});

  const receive = (dropped: File[]) =>
    act(
      'Looking at the files',
      async (job) => {
        const [given] = await Promise.all([Promise.all(dropped.map(upload)), allSaved()]);
        const uploads = await job.call('unzip', { uploads: given });
        const guesses = id ? await job.call('guessDatasets', { id, uploads }) : [];
        const isArchive = (each: Upload) => /\.zip$/i.test(each.name) && given.some(({ file }) => file === each.file);
        if (dropped === files && (uploads.every(isArchive) || (mayBeUnrelated && guesses.flat().length === 0))) {
          onClose();
          return void addFiles(files);
        }
        setReceived((before) => [...before, ...dropped]);
        const fresh = uploads.flatMap((each, at) =>
          (guesses[at]?.length ? guesses[at] : [only ?? null]).map((dataset) => ({ upload: each, dataset })),
        );
        const earlier = unsaved
          .filter((load) => load.uploads.length > 1 || !guesses.flat().includes(load.dataset))
          .flatMap(({ dataset, uploads: own }) => own.map((each) => ({ upload: each, dataset })));
        setPlaced((before = earlier) => [
          ...before.filter((old) => !uploads.some(({ name }) => name === old.upload.name)),
          ...fresh,
        ]);
      },
      { mayRepeat: true },
    );
  const receiveFirst = useEffectEvent(() => void receive(files));
  useEffect(() => receiveFirst(), []);
  useDroppedFiles(receive);

  const inputs = saved ? inputsOf(saved.dtp) : [only ?? []].flat();
  const given: Load[] = inputs
    .map((dataset) => ({
      dataset,
      uploads: placed?.filter((item) => item.dataset === dataset).map((item) => item.upload) ?? [],
    }))
    .filter(({ uploads }) => uploads.length);
  // The first look raises the questions, and the second shows what comes of their answers.
  const first = useQuery('checkArrivals', placed && { id, loads: given });
  const loads = given.map((load) =>
    answered(
      load,
      first.data?.find(({ dataset }) => dataset === load.dataset),
      answers[load.dataset],
    ),
  );
  const isAnswered = JSON.stringify(loads) !== JSON.stringify(given);
  const second = useQuery('checkArrivals', isAnswered ? { id, loads } : undefined, { keep: true });
  const { job, problem } = isAnswered ? second : first;
  const arrivals = (isAnswered && second.data) || first.data;
  const isReady = (blocks: typeof blocksRun) =>
    !job && !problem && loads.length > 0 && !!arrivals && !arrivals.some((each) => blocks(each, answers[each.dataset]));
  const finish = (work: () => unknown) => () => {
    onClose();
    work();
  };
  const load = finish(() =>
    act('Loading the files', (working) => working.call('loadFiles', { id, loads, anyway: true })),
  );

  return (
    <Modal opened onClose={onClose} title={`New files for ${saved?.dtp.name ?? only}`} size={720}>
      <Stack gap={18}>
        <Part order={3} title="Which dataset each file is for">
          {placed?.map((item, at) => (
            <Group
              key={`${item.upload.file} ${placed.slice(0, at).filter(({ upload: other }) => other === item.upload).length}`}
              justify="space-between"
              wrap="nowrap"
            >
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
          {placed?.map(({ upload: unused, dataset }) => !dataset && <WhyUnread key={unused.file} upload={unused} />)}
          {job && <Waiting job={job} title="Comparing" />}
          {problem && <ProblemNotice problem={problem} />}
          {arrivals?.map((arrival) => (
            <ArrivalNotes
              key={arrival.dataset}
              arrival={arrival}
              uploads={given.find(({ dataset }) => dataset === arrival.dataset)?.uploads ?? []}
              answers={answers[arrival.dataset] ?? {}}
              onAnswer={(part) =>
                setAnswers({ ...answers, [arrival.dataset]: { ...answers[arrival.dataset], ...part } })
              }
            />
          ))}
        </Part>
        {saved && <ParameterInputs saved={saved} />}
        <Group gap="xs">
          <Button onClick={() => pickFiles(receive)}>Add more files</Button>
          <Button mr="auto" variant="subtle" onClick={finish(() => addFiles(received.length ? received : files))}>
            Add as new datasets
          </Button>
          <Button variant={saved ? 'default' : 'filled'} disabled={!isReady(blocksLoad)} onClick={load}>
            {saved ? 'Load without running' : 'Load'}
          </Button>
          {saved && (
            <Button
              variant="filled"
              leftSection={<IconPlayerPlay size={14} />}
              disabled={!isReady(blocksRun)}
              onClick={finish(() => runDtp({ dtp: saved.id, loads }))}
            >
              Run
            </Button>
          )}
        </Group>
      </Stack>
    </Modal>
  );
}
