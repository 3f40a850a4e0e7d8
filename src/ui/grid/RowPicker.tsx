import { Checkbox, Stack, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { View } from '../../core/api/views';
import { count, looseName, plural } from '../../core/base/words';
import { useQuery } from '../backend/use-query';
import { ProblemNotice } from '../shared/Status';
import { CellText, columnsOf } from './CellText';

const FETCHED = 20_000;
const LISTED = 100;

interface Props {
  view: View;
  /** What a row is, such as `key`. */
  noun: string;
  hidden: string[];
  /** Positions among the view's rows. */
  chosen: number[];
  onChange(chosen: number[]): void;
}

/** A view's rows to tick, with a search for those further down. */
export function RowPicker({ view, noun, hidden, chosen, onChange }: Props) {
  const { data, problem } = useQuery('page', { view, from: 0, to: FETCHED });
  const [search, setSearch] = useState('');
  if (!data) return problem && <ProblemNotice problem={problem} />;
  const columns = columnsOf({ ...data, rows: data.rows.slice(0, LISTED) }, hidden);
  const ticked = new Set(chosen);
  const cellsOf = (at: number) => data.rows[at]?.slice(data.about.length) ?? [];
  const passing = Array.from({ length: data.length }, (_, at) => at).filter(
    (at) => !search || cellsOf(at).some((cell) => looseName(String(cell ?? '')).includes(looseName(search))),
  );
  const passes = new Set(passing);
  const all = passing.length > 0 && passing.every((at) => ticked.has(at));
  return (
    <Stack gap={6}>
      {data.length > 8 && (
        <TextInput
          type="search"
          aria-label={`Find ${noun}s`}
          placeholder={`Find ${noun}s`}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <div className="card" style={{ maxHeight: 270, overflow: 'auto' }}>
        <table className="table cells" aria-label={`The ${noun}s to choose from`}>
          <thead>
            <tr>
              <th style={{ width: 40 }}>
                <Checkbox
                  aria-label={`All ${plural(passing.length, noun)}`}
                  checked={all}
                  onChange={() =>
                    onChange(all ? chosen.filter((at) => !passes.has(at)) : [...new Set([...chosen, ...passing])])
                  }
                />
              </th>
              {columns.map(({ at, name, number }) => (
                <th key={at} className={number ? 'number' : undefined}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {passing.slice(0, LISTED).map((row) => (
              <tr key={row}>
                <td>
                  <Checkbox
                    aria-label={cellsOf(row).join(' ').trim() || `Empty ${noun}`}
                    checked={ticked.has(row)}
                    onChange={() =>
                      onChange(ticked.has(row) ? chosen.filter((other) => other !== row) : [...chosen, row])
                    }
                  />
                </td>
                {columns.map(({ at, ours, number }) => (
                  <td key={at} className={`${number ? 'number' : ''} ${ours ? 'muted' : ''}`}>
                    <CellText cell={data.rows[row]?.[at]} ours={ours} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Text size="xs" c="dimmed" role="status">
        {count(chosen.length)} of {plural(data.length, noun)} ticked.
        {passing.length > LISTED && ` The first ${LISTED} are listed; search to find others.`}
        {search && data.length > FETCHED && ` The search covers the first ${count(FETCHED)}.`}
      </Text>
    </Stack>
  );
}
