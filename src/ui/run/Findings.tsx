import { Button, Group, Stack, Tabs, Text } from '@mantine/core';
import { useState } from 'react';
import type { FindingsId, View } from '../../core/api/views';
import { count } from '../../core/base/words';
import { hasKeys } from '../../core/findings/presentation';
import type { Audit, OperationAudit } from '../../core/runs/audit';
import { CHANGE_WORDS, CHANGES } from '../../core/runs/changes';
import type { AuditId } from '../../core/workspace/workspace';
import { useOverview } from '../backend/client';
import { useQuery } from '../backend/use-query';
import { DataGrid } from '../grid/DataGrid';
import { FirstRows } from '../grid/FirstRows';
import { Causes } from './Causes';
import { ignoreRemedy, type Mend } from './remedies';
import { SideBySide } from './SideBySide';

interface Props {
  id: AuditId;
  audit: Audit;
  step: OperationAudit;
  set?: number;
  /** A preview fills its pane, and opens on all the rows. */
  fill?: boolean;
  /** Absent where the DTP has changed since, or is gone. */
  onMend?(mend: Mend): void;
  onAccept?(): void;
}

interface Tab {
  label: string;
  rows?: number;
  view: View;
  empty?: string;
}

const TOP = 10;
const idOf = (label: string) => label.replaceAll(' ', '-');

/** What an operation found or made: its top 10, all rows, keys, the result, and what changed since its baseline. */
export function Findings({ id, audit, step, set = 0, fill, onMend, onAccept }: Props) {
  const [chosen, choose] = useState<string | null>(null);
  const found = step.anomalies[set];
  const findings: FindingsId = { audit: id, operation: step.index, set };
  const baseline = useOverview().runs.find(({ number }) => number === id)?.baseline;
  const { data: changes } = useQuery(
    'changes',
    typeof id === 'number' && found && hasKeys(found) ? findings : undefined,
    { version: String(baseline) },
  );
  const hasCauses = found?.hints;
  const causes = useQuery('causes', hasCauses ? findings : undefined);
  const explained = (!!causes.data && !!found?.hints?.explainRows) || undefined;
  const acceptedSet = step.anomalies.findIndex(({ isAccepted }) => isAccepted);
  const accepted = step.anomalies[acceptedSet];
  const result = audit.results.find(
    ({ dataset }) =>
      set === 0 &&
      step.counts.rowsOut !== undefined &&
      'target' in step.settings &&
      dataset === step.settings.target.trim(),
  );

  if (found?.side !== undefined) return found.groups ? <SideBySide audit={id} step={step} /> : null;

  const tabs: Tab[] = [];
  if (found?.count) {
    if (!fill) tabs.push({ label: `Top ${TOP}`, view: { findings, show: 'rows', explained } });
    for (const { label, show } of found.sheets.filter((sheet) => sheet.show !== 'amounts' || found.amounts))
      tabs.push({ label, rows: show === 'rows' ? found.count : found.keyCount, view: { findings, show, explained } });
  }
  if (accepted)
    tabs.push({
      label: 'Accepted',
      rows: accepted.count,
      view: { findings: { ...findings, set: acceptedSet }, show: 'rows' },
    });
  if (result && !result.table.remote)
    tabs.push({
      label: 'Result',
      rows: result.table.rowCount,
      view: { table: { audit: id, dataset: result.dataset } },
    });
  if (changes && (found?.count || changes.keys.fixed || changes.keys.unchecked)) {
    for (const show of CHANGES.filter((change) => change !== 'unchecked' || changes.keys.unchecked)) {
      tabs.push({
        label: CHANGE_WORDS[show].replace(/^./, (first) => first.toUpperCase()),
        rows: changes.keys[show],
        view: { findings, show },
        empty: `No key is ${CHANGE_WORDS[show]} since run ${changes.since}.`,
      });
    }
  }
  const tab = tabs.find(({ label }) => idOf(label) === chosen) ?? tabs.find(({ rows }) => rows !== 0) ?? tabs[0];
  const ignoring = onMend && found && ignoreRemedy(step, found);
  const lead = found && hasCauses && (
    <Causes
      findings={findings}
      found={found}
      query={causes}
      onIgnore={ignoring && ((ignore) => onMend(ignoring(ignore)))}
    />
  );
  if (!tab) return lead;

  const oneFile = (found?.table.origins.length ?? 0) <= 1;
  const shared = {
    view: tab.view,
    label: tab.label,
    keyFields: found?.keyFields,
    hidden: found?.table.excerpt ? ['Input file', 'Line', 'First line', 'Kept line'] : oneFile ? ['Input file'] : [],
  };
  const gridHeight = Math.min(
    460,
    110 +
      28 * ('show' in tab.view && tab.view.show === 'groups' ? (found?.count ?? 0) + (tab.rows ?? 0) : (tab.rows ?? 0)),
  );
  const tables = (
    <Tabs
      value={idOf(tab.label)}
      onChange={choose}
      className="card"
      keepMounted={false}
      style={{ display: 'flex', flexDirection: 'column', flex: fill ? '1 0 260px' : undefined }}
    >
      <Group gap={0} wrap="nowrap" align="end" className="tab-row">
        <Tabs.List px={4} flex={1}>
          {tabs.map(({ label, rows }) => (
            <Tabs.Tab key={label} value={idOf(label)}>
              {label} {rows !== undefined && <span className="muted">{count(rows)}</span>}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {onAccept && !!found?.count && (
          <Button variant="subtle" h={28} m={3} flex="none" onClick={onAccept}>
            Accept exceptions…
          </Button>
        )}
      </Group>
      <Tabs.Panel value={idOf(tab.label)} style={{ flex: 1, minHeight: 0 }}>
        {tab.rows === undefined ? (
          <FirstRows {...shared} rows={TOP} />
        ) : tab.rows === 0 ? (
          <Text c="dimmed" p="md">
            {tab.empty ?? 'No rows.'}
          </Text>
        ) : (
          <Stack gap={0} h={fill ? '100%' : gridHeight}>
            <DataGrid key={changes?.since} {...shared} />
          </Stack>
        )}
      </Tabs.Panel>
    </Tabs>
  );
  return found?.hints?.explainRows ? (
    <>
      {lead}
      {tables}
    </>
  ) : (
    <>
      {tables}
      {lead}
    </>
  );
}
