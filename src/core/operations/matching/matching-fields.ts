import { z } from 'zod';
import { Refusal } from '../../base/problem';
import { list, quoted } from '../../base/words';
import { amountSetting, exceptionsSetting } from '../../findings/settings';
import type { Between } from '../../planner/anti-joins';
import type { ComparedPair } from '../../planner/hashes';
import type { DatasetSql } from '../../query/dataset-sql';
import { blankAsEmpty, compareKeys } from '../../query/keys';
import type { Scope } from '../../query/scope';
import type { Use } from '../../steps/use';
import { comparedAs, type Ignorable, ignore, withIgnored } from '../../values/key-options';
import { datasetName } from '../definition/operation';

export const fieldPair = z.strictObject({
  target: z.string(),
  source: z.string(),
  ignore: ignore.optional(),
  /** Written by the first run, so that a stray cell next month cannot change how the other rows compare. */
  compare: comparedAs.optional(),
});

export type FieldPair = z.infer<typeof fieldPair>;

const pair = fieldPair.extend({ source: z.string().optional(), formula: z.string().optional() });
export type Pair = z.infer<typeof pair>;

const validity = z.strictObject({ date: z.string(), from: z.string().optional(), to: z.string().optional() });
type Validity = z.infer<typeof validity>;

export const matchingFields = z.strictObject({
  target: datasetName,
  source: datasetName,
  match: z.array(pair).optional(),
  conditions: z.array(z.string()).optional(),
  validBetween: z.array(validity).optional(),
  targetFilter: z.string().optional(),
  sourceFilter: z.string().optional(),
  skipEmptyKeys: z.boolean().optional(),
  ...amountSetting,
  ...exceptionsSetting,
});
export type MatchingFields = z.infer<typeof matchingFields>;

/** Such as `Customer = Id and Company`. */
export const pairWords = (pairs: Pair[] = []): string =>
  list(
    pairs.map(({ target, source, formula }) => (target === source ? target : `${target} = ${source ?? formula}`)),
    20,
  );

export const nonBlank = (...texts: (string | undefined)[]): string[] =>
  texts.filter((text): text is string => !!text?.trim());

/** The same check the other way round, so that swapping twice changes nothing. What cannot be turned stays as it is. */
export function swapped<Settings extends MatchingFields>(settings: Settings): Settings {
  const { target, source, match, conditions, targetFilter, sourceFilter } = settings;
  const turned = (formula?: string) =>
    formula?.replace(/'[^']*'|"[^"]*"|\b(target|source)(?=\s*\.)/gi, (whole, side?: string) =>
      side ? (side.toLowerCase() === 'target' ? 'source' : 'target') : whole,
    );
  return {
    ...settings,
    target: source,
    source: target,
    match: match?.map((pair) =>
      pair.source === undefined ? pair : { ...pair, target: pair.source, source: pair.target },
    ),
    ...(conditions && { conditions: conditions.map(turned) }),
    ...((targetFilter || sourceFilter) && { targetFilter: turned(sourceFilter), sourceFilter: turned(targetFilter) }),
  };
}

/** The fields of one side that were compared by value before. */
export const expectedKinds = (pairs: Pair[], side: 'target' | 'source'): Use['expected'] =>
  new Map(
    pairs.flatMap(({ [side]: name, compare }) => (name && compare && compare !== 'text' ? [[name, compare]] : [])),
  );

export function matchingReads(settings: MatchingFields): Record<'target' | 'source', Use> {
  const { match = [], conditions = [], validBetween = [] } = settings;
  return {
    target: {
      dataset: settings.target,
      asks: 'row-by-row',
      fields: nonBlank(...match.map(({ target }) => target), ...validBetween.map(({ date }) => date)),
      formulas: nonBlank(...conditions, settings.targetFilter),
      expected: expectedKinds(match, 'target'),
    },
    source: {
      dataset: settings.source,
      asks: 'row-by-row',
      fields: nonBlank(...match.map(({ source }) => source), ...validBetween.flatMap(({ from, to }) => [from, to])),
      formulas: nonBlank(...conditions, ...match.map(({ formula }) => formula), settings.sourceFilter),
      expected: expectedKinds(match, 'source'),
    },
  };
}

export async function comparePairs(
  scope: Scope,
  target: DatasetSql,
  source: DatasetSql,
  pairs: Pair[],
): Promise<ComparedPair[]> {
  const compared: ComparedPair[] = [];
  for (const [at, { formula, ...pair }] of pairs.entries()) {
    if (!pair.target || nonBlank(pair.source, formula).length !== 1) {
      throw new Refusal(
        'settings',
        `Matching Fields pair ${at + 1} needs a target field, and either a source field or a formula.`,
      );
    }
    const left = target.operand(target.field(pair.target));
    const right = pair.source ? source.operand(source.field(pair.source)) : await scope.operand(formula ?? '', source);
    const operands: ComparedPair['operands'] = [blankAsEmpty(left), blankAsEmpty(right)];
    compared.push({ ...compareKeys(...operands, pair), operands });
  }
  return compared;
}

/** Records in each pair how it was compared, unless it already says, or one of its fields has no cells to go by. */
export const rememberComparisons = <P extends Pair>(pairs: P[], compared: ComparedPair[]): P[] =>
  pairs.map((pair, at) => {
    const { as, operands } = compared[at] as ComparedPair;
    return pair.compare || operands.some(({ profile }) => profile.filled === 0) ? pair : { ...pair, compare: as };
  });

/**
 * SQL for whether a target value lies between two source fields. An empty bound is open, and an end date with no time
 * includes the whole of that day.
 */
export function validBetweenSql(
  target: DatasetSql,
  source: DatasetSql,
  { date, from, to }: Validity,
): Between & { condition: string } {
  if (!date || (!from && !to))
    throw new Refusal('settings', '“Valid between” needs a target date and at least one source field.');
  const kinds = new Set<string>();
  const bound = (side: DatasetSql, name: string | undefined) => {
    const field = name ? side.field(name) : undefined;
    if (!field || side.profile(field).filled === 0) return 'NULL';
    const notation = side.hasValues(field) ? side.notation(field) : undefined;
    kinds.add(notation?.kind ?? 'text');
    // The code is `formula` so that `Step.settle` tries the other notations, and asks about a field of mostly dates.
    if (!notation || kinds.size > 1) {
      throw new Refusal(
        'formula',
        `“Valid between” needs dates, but ${quoted(field.name)} in ${side.dataset} does not hold them. Set the field’s type, or give its pattern.`,
        side.profile(field).notation
          ? {}
          : { question: { dataset: side.dataset, field: field.name, cells: [], choices: [], takesPattern: true } },
      );
    }
    return side.calendarValue(field);
  };
  const [value, first, until] = [bound(target, date), bound(source, from), bound(source, to)];
  const end = `CAST(${until} AS TIMESTAMP(6))`;
  const hasDates = kinds.has('date');
  const isDay = `${end} = CAST(${until} AS DATE)`;
  const untilLast = hasDates
    ? `if(${isDay}, CAST(${value} AS DATE) <= ${end}, ${value} <= ${end})`
    : `${value} <= ${until}`;
  return {
    value,
    first,
    last: hasDates ? `if(${isDay}, ${end} + INTERVAL '23:59:59.999999', ${end})` : until,
    condition: `${value} IS NOT NULL AND coalesce(${value} >= ${first}, true) AND coalesce(${untilLast}, true)`,
  };
}

export const ignoringInPairs = ({ match }: MatchingFields, more: Ignorable[][]): Partial<MatchingFields> => ({
  match: match?.map((pair, at) => ({ ...pair, ignore: withIgnored(pair.ignore, more[at]) })),
});
