import { Button } from '@mantine/core';
import { settingFacts } from '../../core/reports/report';
import { list } from '../../core/words';
import type { Dtp } from '../../core/workspace/dtp';
import { Facts, Part } from '../shared/Screen';
import type { Edit } from './use-draft';

/** What the DTP remembers of each dataset, with a way to take back a wrong answer. */
export function Memory({ dtp: { datasets = {} }, edit }: { dtp: Dtp; edit: Edit }) {
  const forget = (name: string) =>
    edit((before) => ({
      ...before,
      datasets: { ...before.datasets, [name]: { ...datasets[name], read: undefined, fields: undefined } },
    }));
  return Object.entries(datasets)
    .filter(([, { read, fields }]) => read || fields)
    .map(([name, { read = {}, fields }]) => (
      <Part
        key={name}
        title={`Remembered about ${name}`}
        hint="Next month’s file is read the same way."
        actions={
          <Button aria-label={`Forget ${name}`} onClick={() => forget(name)}>
            Forget
          </Button>
        }
      >
        <Facts
          facts={[...settingFacts(read), ...(fields ? [['Field order', list(fields, 40)] as [string, string]] : [])]}
        />
      </Part>
    ));
}
