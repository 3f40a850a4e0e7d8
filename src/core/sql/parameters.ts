import { z } from 'zod';
import { Refusal } from '../base/problem';
import { list, quoted } from '../base/words';
import { literal } from './quoting';

export const PARAMETER_NAME = /^[A-Za-z]\w*$/;

export const parameter = z.strictObject({ type: z.enum(['text', 'number', 'date']), default: z.string().optional() });
export type Parameter = z.infer<typeof parameter>;

export type ParameterValues = Record<string, string>;

const isDay = (text: string) => z.iso.date().safeParse(text).success;

/** A value as a typed SQL literal, so that it can never be read as SQL. */
function parameterSql(name: string, { type }: Parameter, value: string): string {
  if (type === 'text') return `CAST(${literal(value)} AS VARCHAR)`;
  if (type === 'number' && /^-?\d{1,28}(?:\.\d{1,10})?$/.test(value)) return `(${value})`;
  if (type === 'date' && isDay(value)) return `(DATE ${literal(value)})`;
  const example = type === 'date' ? 'a date such as 2026-12-31' : 'a number such as 1234.50';
  throw new Refusal('settings', `Parameter ${name} must be ${example}, not ${quoted(value)}.`);
}

/**
 * Returns each declared parameter's value, given or default, and the SQL of those that are `used`. A missing or invalid
 * value is an error only for a parameter that is used.
 */
export function bindParameters(declared: Record<string, Parameter> = {}, given: ParameterValues = {}, used: string[]) {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(declared, name));
  if (unknown !== undefined) {
    throw new Refusal(
      'settings',
      `There is no parameter ${quoted(unknown)}. The DTP has ${list(Object.keys(declared)) || 'none'}.`,
    );
  }
  const values: ParameterValues = {};
  const sql = new Map<string, string>();
  for (const [name, definition] of Object.entries(declared)) {
    const value = Object.hasOwn(given, name) ? given[name] : definition.default;
    if (value !== undefined) values[name] = value;
    if (!used.includes(name)) continue;
    if (value === undefined) throw new Refusal('settings', `Parameter ${name} needs a value.`);
    sql.set(name, parameterSql(name, definition, value));
  }
  return { values, sql };
}

/** For values that come with no declaration: a date or number if they are spelled as one, otherwise text. */
export const declareByValue = (value: string): Parameter => ({
  type: isDay(value) ? 'date' : /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/.test(value) ? 'number' : 'text',
  default: value,
});
