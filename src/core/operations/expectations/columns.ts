import { Refusal } from '../../base/problem';
import { findName, list, quoted } from '../../base/words';
import { compareKeys, unitOf, unitsMayDiffer, valueKind } from '../../query/keys';
import type { Scope } from '../../query/scope';
import { type Field, fieldNames, shownFields, type Table } from '../../tables/table';
import { heldPlaces } from '../../values/number-sql';
import type { Expectation } from './settings';

export function keyColumns(key: string[], tables: Table[]): number[] {
  const names = tables.map(fieldNames);
  return key.map((part) => {
    const named = names.map((own) => own.indexOf(findName(own, part) ?? '')).find((at) => at >= 0);
    const at = named ?? (/^\d+$/.test(part.trim()) ? Number(part) - 1 : -1);
    if (at >= 0 && at < (names[0]?.length ?? 0)) return at;
    throw new Refusal(
      'settings',
      `Key ${quoted(part)} is neither a column’s name nor its position. The columns are ${list((names[0] ?? []).map(quoted), 12)}.`,
    );
  });
}

/**
 * Numbers bands of twice the tolerance's width, so that values within the tolerance lie in the same band or the next,
 * whatever a double rounds away.
 */
function bandSql(value: string, { tolerance, toleranceMode }: Expectation): string {
  const place =
    toleranceMode === 'percent'
      ? `ln(abs(${value}::DOUBLE) + 1e-300) / greatest(ln(1 + ${tolerance}::DOUBLE / 100), 1e-9)`
      : `${value}::DOUBLE / ${tolerance}::DOUBLE`;
  return `floor(least(greatest(coalesce(${place}, 0) / 2, -1e13), 1e13))::BIGINT`;
}

/** Names one of the selected columns on one side. */
type Row = (name: string) => string;

/**
 * Pairs the columns of the two sides by position. For column 0, `select` gives `c0`, the value to compare. With a
 * tolerance it also gives `v0`, the number, and `u0`, its unit, if units may differ.
 */
export function pairColumns(scope: Scope, settings: Expectation, key: number[]) {
  const [first, second] = [scope.side('target'), scope.side('source')];
  return shownFields(first.table).map((field, at) => {
    const operands = [first.operand(field), second.operand(shownFields(second.table)[at] as Field)] as const;
    // A tolerance says that the columns outside the key are amounts, so `400.5` beside `400.50` is no sign of codes.
    const amounts =
      Number(settings.tolerance) > 0 &&
      !key.includes(at) &&
      operands.every(({ profile, inexact }) => profile.notation?.kind === 'number' && !inexact);
    const hasCodes = operands.some(
      ({ profile }) => profile.codes === 'leading-zeros' || valueKind(profile) !== 'number',
    );
    const comparison = compareKeys(...operands, {
      ignore: settings.ignoreCase === false ? [] : ['case'],
      compare: amounts && !hasCodes ? 'number' : undefined,
    });
    const tolerant = amounts && comparison.as === 'number';
    const notations = operands.flatMap(({ profile: { notation } }) => (notation?.kind === 'number' ? [notation] : []));
    const places = Math.min(
      Math.max(...notations.map(heldPlaces)),
      38 - Math.max(...notations.map((own) => own.wholeDigits)),
    );
    const withUnits = unitsMayDiffer(operands[0].profile, operands[1].profile);
    const select = (side: 0 | 1) =>
      [
        `${side ? comparison.source : comparison.target} AS c${at}`,
        tolerant ? `CAST(${operands[side].value()} AS DECIMAL(38, ${Math.max(0, places)})) AS v${at}` : [],
        tolerant && withUnits ? `${unitOf(operands[side])} AS u${at}` : [],
      ]
        .flat()
        .join(', ');
    const same = (a: Row, b: Row) => `${a(`c${at}`)} IS NOT DISTINCT FROM ${b(`c${at}`)}`;
    const near = (a: Row, b: Row) => {
      const [left, right] = [a(`v${at}`), b(`v${at}`)];
      const within =
        settings.toleranceMode === 'percent'
          ? `abs(${left} - ${right}) * 100 <= ${settings.tolerance} * least(abs(${left}), abs(${right}))`
          : `abs(${left} - ${right}) <= ${settings.tolerance}`;
      const sameUnit = withUnits ? ` AND ${a(`u${at}`)} = ${b(`u${at}`)}` : '';
      return tolerant ? `(${same(a, b)} OR coalesce(${within}${sameUnit}, false))` : same(a, b);
    };
    const hasBands = tolerant && operands.every(({ profile }) => !profile.odd);
    const band = hasBands ? (row: Row) => bandSql(row(`v${at}`), settings) : undefined;
    return { select, same, near, band, tolerant, notes: comparison.notes };
  });
}

export type Columns = ReturnType<typeof pairColumns>;
