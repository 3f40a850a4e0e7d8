import { Button, Group, Stack, Text, UnstyledButton } from '@mantine/core';
import { useState } from 'react';
import type { FindingsId } from '../../core/api/views';
import { count, plural } from '../../core/base/words';
import type { Anomalies } from '../../core/findings/anomalies';
import { CAUSE_LABELS, type Cause } from '../../core/findings/hints';
import type { Ignorable } from '../../core/values/key-options';
import type { Query } from '../backend/use-query';
import { DataGrid } from '../grid/DataGrid';
import { AnswerButton } from '../shared/buttons';
import { Notice, ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';

interface Props {
  findings: FindingsId;
  found: Anomalies;
  query: Query<'causes'>;
  onIgnore?(ignore: Ignorable[][]): void;
}

/** Why keys are missing, or which are nearly duplicates: a bar for each cause, and its keys beside their nearest. */
export function Causes({ findings, found, query: { data, job, problem, retry }, onIgnore }: Props) {
  const [chosen, choose] = useState<Cause>();
  const { title, plural: what = '', explainRows } = found.hints ?? {};
  if (problem)
    return <ProblemNotice problem={problem} action={<Button onClick={retry}>Look for causes again</Button>} />;
  if (!data) return job && <Waiting job={job} title={`Looking for ${what.toLowerCase()}`} />;
  const { causes, offers, warnings } = data;
  const shown = causes.find(({ cause }) => cause === chosen) ?? causes[0];
  const most = Math.max(...causes.map(({ rows }) => rows));
  const similar = causes.reduce((sum, { rows }) => sum + rows, 0);
  const lead = explainRows
    ? ''
    : `${plural(similar, 'key differs', 'keys differ')} only slightly from an earlier one, and so did not count as repeated.`;
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} status="warning">
          {warning}
        </Notice>
      ))}
      {shown && (
        <section aria-label={title} className="card" style={{ flex: 'none' }}>
          <Stack gap={6} px={14} py={10}>
            <Text className="wrap">
              <b style={{ fontWeight: 600 }}>{title}</b> <span className="muted">{lead}</span>
            </Text>
            {offers.map(({ sentence, words, ignore }) => (
              <Group key={sentence} gap={10} justify="space-between">
                <Text>{sentence}</Text>
                {onIgnore && <AnswerButton onClick={() => onIgnore(ignore)}>Ignore {words}</AnswerButton>}
              </Group>
            ))}
          </Stack>
          <div className="causes">
            <fieldset aria-label="Rows by cause">
              {causes.map(({ cause, rows }) => (
                <UnstyledButton
                  key={cause}
                  className="cause"
                  aria-pressed={cause === shown.cause}
                  onClick={() => choose(cause)}
                >
                  <span className="clip">{CAUSE_LABELS[cause]}</span>
                  <span className="cause-bar" style={{ width: `${(rows / most) * 100}%` }} />
                  <span>{count(rows)}</span>
                </UnstyledButton>
              ))}
            </fieldset>
            <Stack gap={0} mih={Math.min(200, 46 + 28 * Math.max(...causes.map(({ keys }) => keys)))}>
              <DataGrid
                view={{ findings, show: 'causes', cause: shown.cause, explained: true }}
                label={`Keys: ${CAUSE_LABELS[shown.cause]}`}
                keyFields={found.keyFields}
                hidden={['Finding', 'First line', 'Total', ...(shown.cause === 'part-absent' ? [] : ['Cause'])]}
              />
            </Stack>
          </div>
        </section>
      )}
    </>
  );
}
