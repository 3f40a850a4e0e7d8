import { IconArrowsExchange } from '@tabler/icons-react';
import { type MatchingFields, swapped } from '../../../core/operations/matching/matching-fields';
import { IconButton } from '../../shared/buttons';
import { DatasetPicker } from './pickers';

/** Target and source. Choosing another keeps the pairs, and the form marks those whose fields are gone. */
export function Sides<Settings extends MatchingFields>({
  value,
  hints,
  onChange,
}: {
  value: Settings;
  hints: [string, string];
  onChange(part: Partial<Settings> | Partial<Pick<Settings, 'target'>> | Partial<Pick<Settings, 'source'>>): void;
}) {
  const { target, source } = value;
  return (
    <div className="form-row">
      <DatasetPicker label="Target" hint={hints[0]} value={target} onChange={(name) => onChange({ target: name })} />
      <DatasetPicker label="Source" hint={hints[1]} value={source} onChange={(name) => onChange({ source: name })} />
      <div style={{ marginTop: 21 }}>
        <IconButton icon={IconArrowsExchange} label="Swap target and source" onClick={() => onChange(swapped(value))} />
      </div>
    </div>
  );
}
