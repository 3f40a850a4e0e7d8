import { literal } from '../sql/quoting';

export type NumberFormat = 'number-point' | 'number-comma';

/**
 * How freely a field spells its numbers. `plain` is what SQL itself reads; `dressed` adds grouping, accounting signs,
 * currency and percent; `loose` adds exponents, unit words and leading zeros, which only a user may call numbers.
 */
export type NumberStyle = 'plain' | 'dressed' | 'loose';

export interface NumberSpelling {
  format: NumberFormat;
  style: NumberStyle;
}

export interface NumberReading extends NumberSpelling {
  kind: 'number';
  places: number;
  wholeDigits: number;
  /** The currency or percent sign, if the cells have one. */
  unit?: string;
}

// Patterns keep to what JavaScript and DuckDB's RE2 read alike.
const GAP = '[ \u00a0\u202f]';
const MINUS = '[-\u2212]';
const SIGNS = '[$€£¥₹₩₽₺₪₫฿₴₦¢%]';

function magnitude(format: NumberFormat, zeros: boolean): string {
  const [decimal, group] = format === 'number-point' ? ['\\.', ','] : [',', '\\.'];
  const groupings = [group, "['’]", GAP].map((mark) => `[1-9]\\d{0,2}(?:${mark}\\d{3})+`);
  if (format === 'number-point') groupings.push('[1-9]\\d?(?:,\\d\\d)+,\\d{3}');
  return `(?:(?:${[zeros ? '\\d+' : '0|[1-9]\\d*', ...groupings].join('|')})(?:${decimal}\\d+)?|${decimal}\\d+)`;
}

export function numberPattern({ format, style }: NumberSpelling): string {
  if (style === 'plain') return `-?(?:0|[1-9]\\d*)(?:${format === 'number-point' ? '\\.' : ','}\\d+)?`;
  const loose = style === 'loose';
  const digits = magnitude(format, loose) + (loose ? '(?:[eE][-+]?\\d{1,2})?' : '');
  const before = `(?:(?:${SIGNS}${GAP}*${loose ? `|[A-Z]{3}${GAP}+` : ''}))?`;
  const after = `(?:${GAP}?${SIGNS}${loose ? `|${GAP}[A-Za-z]{1,3}` : ''})?`;
  const sign = `(?:${MINUS}|\\+)?`;
  const forms = [
    `${sign}${before}${digits}${after}`,
    `${before}${sign}${GAP}?${digits}${after}`,
    `${before}${digits}${GAP}?${MINUS}${after}`,
    `${before}${digits}${after}${MINUS}`,
    `${before}\\(${digits}\\)${after}`,
    `\\(${before}${digits}${after}\\)`,
  ];
  return `${GAP}*(?:${forms.join('|')})${GAP}*`;
}

/** A code such as `0071`, which no format may call a number unasked. */
export const LEADING_ZERO = `${GAP}*[-+]?0\\d[\\d.,]*-?${GAP}*`;

/** SQL for the unsigned digits of a cell that fits, with `.` as the decimal mark. */
function digitsSql(cell: string, { format, style }: NumberSpelling): string {
  const mantissa = style === 'loose' ? `regexp_replace(${cell}, '(\\d)[eE][-+]?\\d+', '\\1')` : cell;
  const mark = format === 'number-point' ? '.' : ',';
  const kept = style === 'plain' ? `ltrim(${cell}, '-')` : `regexp_replace(${mantissa}, '[^0-9${mark}]+', '', 'g')`;
  return mark === '.' ? kept : `replace(${kept}, ',', '.')`;
}

function exponentSql(cell: string, style: NumberStyle): string {
  const percent = `if(contains(${cell}, '%'), -2, 0)`;
  if (style !== 'loose') return percent;
  return `(${percent} + coalesce(try_cast(regexp_extract(${cell}, '\\d[eE]([-+]?\\d+)', 1) AS INTEGER), 0))`;
}

/** SQL for the size and dress of a cell that fits. */
export function numberMeasures(cell: string, spelling: NumberSpelling) {
  const plain = spelling.style === 'plain';
  const digits = plain ? cell : digitsSql(cell, spelling);
  const mark = `strpos(${digits}, '${plain && spelling.format === 'number-comma' ? ',' : '.'}')`;
  const exponent = plain ? '0' : exponentSql(cell, spelling.style);
  const sign = plain ? ` - starts_with(${cell}, '-')::INTEGER` : '';
  return {
    places: `if(${mark} > 0, strlen(${digits}) - ${mark}, 0) - ${exponent}`,
    wholeDigits: `if(${mark} > 0, ${mark} - 1, strlen(${digits}))${sign} + greatest(${exponent}, 0)`,
    unit: plain ? 'NULL::VARCHAR' : `nullif(regexp_extract(${cell}, ${literal(SIGNS)}), '')`,
  };
}

/** The narrowest exact type. Text becomes DECIMAL(18) fifty times faster than anything wider. */
function numberType({ places, wholeDigits }: NumberReading): string {
  if (wholeDigits + places > 18) return `DECIMAL(38, ${places})`;
  return places === 0 ? 'BIGINT' : `DECIMAL(18, ${places})`;
}

/** SQL for the value of a cell that fits. */
export function numberSql(cell: string, reading: NumberReading): string {
  const type = numberType(reading);
  if (reading.style === 'plain') {
    return `${reading.format === 'number-point' ? cell : `replace(${cell}, ',', '.')`}::${type}`;
  }
  const sign = `if(regexp_matches(${cell}, '(?:^|[^eE])[-\u2212(]|CR'), '-', '')`;
  const scaled = reading.style === 'loose' || reading.unit === '%';
  const exponent = scaled ? ` || 'e' || ${exponentSql(cell, reading.style)}` : '';
  return `(${sign} || ${digitsSql(cell, reading)}${exponent})::${type}`;
}
