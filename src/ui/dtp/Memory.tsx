import { Button } from '@mantine/core';
import { list } from '../../core/base/words';
import { settingFacts } from '../../core/reports/report';
import type { Dtp } from '../../core/runs/dtp';
import { act } from '../backend/act';
import { allSaved } from '../backend/unsaved';
import { Facts, Part } from '../shared/Screen';

/** What the DTP remembers of each dataset, with a way to take back a wrong answer. */
export function Memory({ id, dtp: { datasets = {} } }: { id: string; dtp: Dtp }) {
  const forget = (dataset: string) =>
    act('Forgetting', (job) => allSaved().then(() => job.call('forget', { id, dataset })));
  return Object.entries(datasets)
    .filter(([, { read, fields }]) => read || fields)
    .map(([name, { read = {}, fields }]) => (
      <Part
        key={name}
        title={`Remembered about ${name}`}
        hint="Next month’s file is read the same way. Forget takes back its renamed columns and its types."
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
