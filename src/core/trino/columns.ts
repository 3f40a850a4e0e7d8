// Maps Trino's column types to formats, profiles, and SQL for their values and text.

import type { Operand } from '../query/keys';
import type { Cell } from '../tables/body';
import type { Format } from '../values/formats';
import { floatText, plainNumber } from '../values/plain-number';
import type { Profile } from '../values/profile';
import { TRINO } from './dialect';

const INTEGER_DIGITS: Record<string, number> = { boolean: 1, tinyint: 3, smallint: 5, integer: 10, bigint: 19 };
const isFloat = (type: string) => type === 'double' || type === 'real';

export const declaredOf = (type: string): Format =>
  /^(?:date|timestamp)/.test(type)
    ? 'date-ymd'
    : type in INTEGER_DIGITS || isFloat(type) || /^decimal/.test(type)
      ? 'number-point'
      : 'text';

/** SQL for what a value of a Trino type sorts and calculates by. */
export function valueSql(sql: string, type: string): string {
  if (type === 'boolean') return `CAST(${sql} AS integer)`;
  const [, precision] = /^timestamp(\(\d+\)) with time zone$/.exec(type) ?? [];
  if (precision) return `CAST(${sql} AT TIME ZONE 'UTC' AS timestamp${precision})`;
  return declaredOf(type) === 'text' ? textSql(sql, type) : sql;
}

/** SQL for its cell. Everything travels as text, since the client would round a big integer. */
export function textSql(sql: string, type: string): string {
  if (/^char/.test(type)) return `rtrim(CAST(${sql} AS varchar), ' ')`;
  if (type === 'varbinary') return `lower(to_hex(${sql}))`;
  if (/^(?:json|array|map|row)/.test(type)) return `json_format(CAST(${sql} AS json))`;
  const text = `CAST(${declaredOf(type) === 'text' ? sql : valueSql(sql, type)} AS varchar)`;
  // Catalogs pad a fraction of a second to different lengths.
  return /^time/.test(type) ? TRINO.replace(TRINO.replace(text, '(\\.\\d*[1-9])0+\\z', '$1'), '\\.0*\\z', '') : text;
}

/** Trino writes floats with an exponent, and with the decimal mark of its server's locale. */
export function cellOf(text: Cell, type: string): Cell {
  if (text === null || !isFloat(type)) return text;
  const value = Number(text.replace(',', '.'));
  return type === 'real' ? floatText(Math.fround(value)) : plainNumber(value);
}

export function profileOf(type: string): Profile {
  const known = { filled: 1, nulls: [] };
  const format = declaredOf(type);
  if (format === 'date-ymd') {
    const timestamp = type !== 'date';
    return {
      ...known,
      type: timestamp ? 'timestamp' : 'date',
      notation: { kind: 'date', format, days: [], time: 'iso', timestamp, fits: 1 },
    };
  }
  if (format !== 'number-point') return { ...known, type: 'text' };
  const [digits = INTEGER_DIGITS[type] ?? 0, places = 0] = type.match(/\d+/g)?.map(Number) ?? [];
  return {
    ...known,
    type: 'number',
    notation: { kind: 'number', format, style: 'plain', places, wholeDigits: digits - places, fits: 1 },
  };
}

export const operandOf = (name: string, sql: string, type: string): Operand => ({
  name,
  dialect: TRINO,
  profile: profileOf(type),
  text: textSql(sql, type),
  // As text, NaN equals itself. Adding zero makes -0 the same as 0.
  value: () => (isFloat(type) ? `CAST(${sql} + 0e0 AS varchar)` : valueSql(sql, type)),
  inexact: isFloat(type) || /^timestamp\((?:[7-9]|\d\d)\)/.test(type) ? type : undefined,
});
