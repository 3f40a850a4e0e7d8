import { Part } from '../../shared/Screen';
import { Candidates } from './Candidates';
import type { FormProps } from './context';
import { Pairs } from './Pairs';
import { Sides } from './Sides';

export function LoadRecordsForm({ value, change }: FormProps<'load-records'>) {
  return (
    <>
      <Sides value={value} hints={['The records to keep up', 'The incoming records']} onChange={change} />
      <Part
        order={3}
        title="Business key"
        hint="A known key is updated and a new one is added. Other fields go by name."
      >
        <Candidates target={value.target} source={value.source} pairs={value.match} onPick={change} />
        <Pairs
          target={value.target}
          source={value.source}
          pairs={value.match}
          onChange={(match) => change({ match })}
        />
      </Part>
    </>
  );
}
