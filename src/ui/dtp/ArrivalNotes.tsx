import { Checkbox, Group, Radio, Select, Stack, Text } from '@mantine/core';
import { count, list, plural, quoted } from '../../core/base/words';
import { agreementWords, agreesWithTotal, differenceWarnings } from '../../core/reading/file-info';
import type { Upload } from '../../core/reading/read-file';
import { mergeOptions, type ReadOptions } from '../../core/reading/settings';
import type { Format } from '../../core/values/formats';
import { memberWarnings } from '../../core/workspace/members';
import type { Arrival } from '../../core/workspace/next-month';
import { Doubts } from '../dataset/Doubts';
import { AnswerButton } from '../shared/buttons';
import { DatePatternInput } from '../shared/DatePatternInput';
import { type Look, StatusIcon } from '../shared/Status';
import { type Answers, blocksRun, intentOf, keyOf, renamedTo, replacedBy } from './arrival-answers';

interface Props {
  arrival: Arrival;
  uploads: Upload[];
  answers: Answers;
  onAnswer(part: Answers): void;
}

/** Whether new files are a new month, or join the files that the dataset has. */
function Intent({ arrival, uploads, answers, onAnswer }: Props) {
  const { members = [], dataset } = arrival;
  const intent = intentOf(arrival, answers);
  const others = uploads.filter(({ name }) => !members.includes(name));
  return (
    <>
      <Radio.Group
        aria-label={`What the files are for ${dataset}`}
        value={intent ?? null}
        onChange={(value) => onAnswer({ intent: value as Answers['intent'] })}
      >
        <Stack gap={10} my={6}>
          <Radio
            size="xs"
            value="replace"
            label={`A new month: in place of the ${plural(members.length, 'file')} loaded`}
          />
          <Radio size="xs" value="join" label="Late or corrected: joins the files loaded" />
        </Stack>
      </Radio.Group>
      {intent === 'join' &&
        others.map((upload) => (
          <Group key={upload.name} gap={8} justify="space-between" wrap="nowrap">
            <Text className="wrap">{upload.name} takes the place of</Text>
            <Select
              w={220}
              flex="none"
              aria-label={`${upload.name} takes the place of`}
              placeholder="None: it is added"
              allowDeselect
              data={members}
              value={replacedBy(upload, arrival, answers) ?? null}
              onChange={(member) => onAnswer({ replaces: { ...answers.replaces, [upload.name]: member } })}
            />
          </Group>
        ))}
    </>
  );
}

/** How one dataset's new files differ from the last ones, with the questions that they raise. */
export function ArrivalNotes(props: Props) {
  const { arrival, answers, onAnswer } = props;
  const {
    dataset,
    exists,
    replaced,
    rowCount = 0,
    previousRowCount,
    vanished,
    added,
    reordered,
    retires,
    files = [],
    isUnlike,
    problem,
  } = arrival;
  const fresh = added.filter((header) => !vanished.some((gone) => renamedTo(gone, answers) === header));
  const isOpen = !intentOf(arrival, answers);
  const warnings = [
    !replaced && exists && 'Not replaced: the run will use the rows loaded before.',
    ...(isOpen ? [] : memberWarnings(arrival)),
    ...differenceWarnings(files),
    isUnlike && 'The new file has none of its fields, so it may be the wrong one.',
    retires && `${plural(retires, 'record is', 'records are')} not in the new file, and will be retired.`,
  ].filter(Boolean);
  const notes = [
    !problem?.readings && problem?.message,
    !replaced && !exists && 'It needs a file before the DTP can run.',
    isOpen && 'Fewer files came than it has. Are they a new month, or late or corrected?',
    replaced &&
      !problem &&
      !isOpen &&
      `${plural(rowCount, 'row')}${previousRowCount === undefined ? '' : `, against ${count(previousRowCount)} before`}.`,
    ...warnings,
    ...(files.every(agreesWithTotal) ? new Set(files.map((file) => `${agreementWords(file)}.`)) : []),
    reordered && 'Its fields are in another order, which changes no result.',
    fresh.length > 0 && `New ${fresh.length > 1 ? 'fields' : 'field'}: ${list(fresh.map(quoted))}.`,
  ].filter(Boolean);
  const isNotable = isOpen || warnings.length > 0 || vanished.length > 0 || files.some(({ doubts }) => doubts);
  const status: Look =
    blocksRun(arrival, answers) && (!isOpen || problem) ? 'error' : isNotable ? 'warning' : 'success';
  const question = problem?.question;
  const choose = (read: ReadOptions) => onAnswer({ read: mergeOptions(answers.read, read) });
  const setType = (field: string, as: Format) => choose({ types: [{ field, as }] });
  return (
    <Group component="section" aria-label={dataset} className="card" p={10} gap={10} wrap="nowrap" align="start">
      <StatusIcon status={status} size={18} />
      <Stack gap={4} flex={1} miw={0}>
        <Text className="wrap">
          <b style={{ fontWeight: 600 }}>{dataset}</b> {notes.join(' ')}
        </Text>
        <Doubts files={files} onChoose={choose} />
        {problem?.sheets && (
          <Select
            label="Read the sheet"
            w={260}
            data={problem.sheets}
            value={null}
            onChange={(sheet) => choose({ sheet: sheet ?? undefined })}
          />
        )}
        {isUnlike && (
          <Checkbox
            label={`Replace ${dataset} with it all the same`}
            checked={!!answers.isMeant}
            onChange={(event) => onAnswer({ isMeant: event.target.checked })}
          />
        )}
        {question && (
          <Group gap={8}>
            {question.choices.map(({ format, label }) => (
              <AnswerButton key={format} onClick={() => setType(question.field, format)}>
                {label}
              </AnswerButton>
            ))}
          </Group>
        )}
        {question?.takesPattern && <DatePatternInput onUse={(pattern) => setType(question.field, pattern)} />}
        {arrival.members && <Intent {...props} />}
        {vanished.map((gone) => (
          <Group key={keyOf(gone)} gap={8} justify="space-between" wrap="nowrap">
            <Text className="wrap">
              {quoted(gone.field)} is gone{gone.files && ` from ${list(gone.files, 3)}`}
              {gone.used && ', and the DTP needs it'}.
            </Text>
            {gone.candidates.length > 0 && (
              <Select
                w={220}
                flex="none"
                aria-label={`${gone.field} is now called`}
                placeholder="It is now called…"
                leftSection="→"
                allowDeselect
                data={gone.candidates}
                value={renamedTo(gone, answers) ?? null}
                onChange={(header) => onAnswer({ renames: { ...answers.renames, [keyOf(gone)]: header } })}
              />
            )}
          </Group>
        ))}
      </Stack>
    </Group>
  );
}
