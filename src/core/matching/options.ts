import { z } from 'zod';

export const IGNORABLE = ['case', 'spaces', 'leading-zeros', 'accents'] as const;
export const ignore = z.array(z.enum(IGNORABLE));
export type Ignorable = (typeof IGNORABLE)[number];

export const comparedAs = z.enum(['text', 'number', 'date']);
export type ComparedAs = z.infer<typeof comparedAs>;
