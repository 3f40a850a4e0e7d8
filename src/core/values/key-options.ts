import { z } from 'zod';

export const IGNORABLE = ['case', 'spaces', 'inner-spaces', 'leading-zeros', 'accents', 'punctuation'] as const;
export const ignore = z.array(z.enum(IGNORABLE));
export type Ignorable = (typeof IGNORABLE)[number];

export const IGNORE_WORDS: Record<Ignorable, string> = {
  case: 'letter case',
  spaces: 'outer spaces',
  'inner-spaces': 'doubled or invisible spaces',
  'leading-zeros': 'leading zeros',
  accents: 'accents',
  punctuation: 'punctuation',
};

export const comparedAs = z.enum(['text', 'number', 'date']);
export type ComparedAs = z.infer<typeof comparedAs>;

export const withIgnored = (
  before: readonly Ignorable[] = [],
  more: readonly Ignorable[] = [],
): Ignorable[] | undefined => {
  const all = IGNORABLE.filter((option) => before.includes(option) || more.includes(option));
  return all.length ? all : undefined;
};
