import { count, plural } from '../../base/words';
import { withReview } from '../../findings/settings';
import { defineOperation } from '../definition/operation';
import {
  ignoringInPairs,
  type MatchingFields,
  matchingFields,
  matchingReads,
  pairWords,
  swapped,
} from '../matching/matching-fields';
import { countUnusedKeys, findMissing, type Missing } from '../matching/missing-rows';

function verdict({ target, source, match }: MatchingFields, missing: Missing<unknown>): string {
  const { found, rowsChecked, counts, worth, detail } = missing;
  const checked = plural(rowsChecked, 'row');
  if (rowsChecked === 0) return `No rows of ${target} were checked.`;
  if (found.count === 0) {
    const pairs = match?.length ? ` Matched on ${pairWords(match)}.` : '';
    return `Nothing is missing${counts.acceptedRows ? ' but what was accepted' : ''}: ${checked} of ${target} checked against ${source}${worth}.${detail}${pairs}`;
  }
  return `${count(found.count)} of ${checked} in ${target} ${found.count === 1 ? 'is' : 'are'} missing from ${source} (${plural(found.keyCount, 'distinct key')})${worth}.${detail}`;
}

/** A message on the source keys that no target row uses. They reveal a check that has its datasets swapped. */
function otherWay({ target, source }: MatchingFields, unused: number | undefined): string[] {
  if (unused === undefined) return [];
  if (unused === 0) return [`Every key of ${source} is used by ${target}.`];
  return [
    `${plural(unused, 'key')} of ${source} ${unused === 1 ? 'is' : 'are'} used by no row of ${target}. If those matter, check the other way.`,
  ];
}

export const checkMissingKeys = defineOperation({
  id: 'check-missing-keys',
  title: 'Check Missing Keys',
  summary: 'Find the rows of a target that have no match in a source.',
  warns: true,
  remoteQueries: () => [],
  settings: matchingFields,
  lookUpLists: ({ source }) => [source],
  ignoring: ignoringInPairs,
  followUp(settings, { unusedSourceKeys }) {
    if (!unusedSourceKeys || settings.match?.some(({ formula }) => formula)) return undefined;
    const { target, source, match } = swapped(settings);
    return { label: 'Check the other way', check: { target, source, match } };
  },
  reads: (settings) => withReview(settings, matchingReads(settings)),
  async run(settings, step) {
    const missing = await findMissing(step, settings);
    const { found, anomalies, rowsChecked, counts, figures, notes, remembered } = missing;
    const isClean = rowsChecked > 0 && found.count === 0;
    const unusedSourceKeys = isClean ? await countUnusedKeys(step, settings) : undefined;
    return {
      status: isClean ? 'success' : 'warning',
      messages: [verdict(settings, missing), ...otherWay(settings, unusedSourceKeys), ...notes],
      counts: {
        rowsIn: missing.rowsIn,
        rowsChecked,
        missingRows: found.count,
        missingKeys: found.keyCount,
        ...(unusedSourceKeys !== undefined && { unusedSourceKeys }),
        ...counts,
      },
      ...figures,
      anomalies,
      remembered,
    };
  },
});
