import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { relatedFiles } from './related-files';
import { fresh } from './support';

const FIRST_SEED = Number(process.env.FIRST_SEED ?? 100_001);
const PAIRS = 500;

test('of generated pairs of files, none gets a wrong check as sure, and 85% get the right one without a question', async () => {
  const { call, uploads } = fresh();
  const [wrong, asked, unlisted] = [[], [], []];
  for (let seed = FIRST_SEED; seed < FIRST_SEED + PAIRS; seed++) {
    const { files, right } = relatedFiles(seed);
    for (const [name, content] of files) await call('addDataset', { name, uploads: await uploads(content) });
    const suggested = await call('suggestChecks', { datasets: files.map(([name]) => name) });
    for (const [dataset] of files) await call('deleteDataset', { dataset });
    const isRight = ({ sure, ...check }) => isDeepStrictEqual(check, right);
    if (suggested.some((each) => each.sure && !isRight(each))) wrong.push(seed);
    else if (!suggested[0]?.sure) asked.push(seed);
    if (!suggested.some(isRight)) unlisted.push(seed);
  }
  console.log(
    `${PAIRS - asked.length - wrong.length} right, ${asked.length} asked, ${unlisted.length} of them without the right check`,
  );
  expect(wrong).toEqual([]);
  expect(asked.length).toBeLessThanOrEqual(PAIRS * 0.15);
  expect(unlisted.length).toBeLessThanOrEqual(PAIRS * 0.02);
});
