import { NativeSelect, Stack, Text } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import { findName, list } from '../../../core/base/words';
import type { Pair } from '../../../core/operations/matching/matching-fields';
import { type ComparedAs, IGNORE_WORDS } from '../../../core/values/key-options';
import { IconButton } from '../../shared/buttons';
import { useSurroundings } from './context';
import { OptionsButton } from './OptionsButton';
import { AddButton, FieldPicker, Flag, IgnoreChoices } from './pickers';
import { SqlEditor } from './SqlEditor';

interface Props<P extends Pair> {
  target: string;
  source: string;
  pairs: P[] | undefined;
  onChange(pairs: P[]): void;
  /** Whether the source side may be a formula. */
  formulas?: boolean;
}

const COMPARISONS = [
  { value: '', label: 'Their types decide' },
  { value: 'text', label: 'Text' },
  { value: 'number', label: 'Numbers' },
  { value: 'date', label: 'Dates' },
];

/** The Matching Fields table: Target field | Source. */
export function Pairs<P extends Pair>({ target, source, pairs = [], onChange, formulas }: Props<P>) {
  const sourceFields = useSurroundings().fields.get(source) ?? [];
  return (
    <Stack gap={4}>
      {pairs.length > 0 && (
        <Text component="div" className="form-row" size="xs" c="dimmed" pr={68}>
          <span>Target field</span>
          <span>Source</span>
        </Text>
      )}
      {pairs.map((pair, at) => {
        // How a pair compared was learnt from its old fields.
        const edit = (part: Partial<Pair>) =>
          onChange(
            pairs.with(at, {
              ...pair,
              ...('target' in part || 'source' in part || 'formula' in part ? { compare: undefined } : {}),
              ...part,
            }),
          );
        const n = at + 1;
        return (
          <div key={at}>
            <div className="form-row">
              <FieldPicker
                label={`Target field ${n}`}
                dataset={target}
                value={pair.target}
                samples
                onChange={(field) =>
                  edit({ target: field, ...(pair.source === '' && { source: findName(sourceFields, field) ?? '' }) })
                }
              />
              {pair.formula === undefined ? (
                <FieldPicker
                  label={`Source field ${n}`}
                  dataset={source}
                  value={pair.source}
                  samples
                  onChange={(field) => edit({ source: field })}
                />
              ) : (
                <SqlEditor
                  label={`Source formula ${n}`}
                  example="left(Code, 4)"
                  sides={{ source }}
                  value={pair.formula}
                  onChange={(formula) => edit({ formula })}
                />
              )}
              <OptionsButton label={`Options for pair ${n}`} active={!!pair.ignore}>
                <IgnoreChoices value={pair.ignore} onChange={(ignore) => edit({ ignore })} />
                {formulas && (
                  <Flag
                    label="The source is a formula"
                    value={pair.formula !== undefined}
                    onChange={(on) => edit({ formula: on && '', source: on ? undefined : '' })}
                  />
                )}
                <NativeSelect
                  size="xs"
                  label="Compare as"
                  data={COMPARISONS}
                  value={pair.compare ?? ''}
                  onChange={({ target: { value } }) => edit({ compare: (value as ComparedAs) || undefined })}
                />
              </OptionsButton>
              <IconButton icon={IconX} label={`Remove pair ${n}`} onClick={() => onChange(pairs.toSpliced(at, 1))} />
            </div>
            {pair.ignore && (
              <Text fz={11} c="var(--accent)" px={2}>
                Ignoring {list(pair.ignore.map((option) => IGNORE_WORDS[option]))}
              </Text>
            )}
          </div>
        );
      })}
      <AddButton label="Add pair" onClick={() => onChange([...pairs, { target: '', source: '' } as P])} />
    </Stack>
  );
}
