import { defineOperation } from '../definition/operation';
import { evaluate } from './evaluate';
import { type Expectation, expectationSettings, hasTwoSides } from './settings';

const sidesOf = (settings: Expectation) => [
  settings.first,
  ...(hasTwoSides(settings) && settings.second ? [settings.second] : []),
];

export const expectation = defineOperation({
  id: 'expectation',
  title: 'Expectation',
  summary: 'Test that one set of rows contains or matches another, is empty, or has a row count.',
  warns: true,
  settings: expectationSettings,
  remoteQueries: (settings) => sidesOf(settings).flatMap((side) => ('connection' in side ? side.connection : [])),
  reads: (settings) =>
    Object.fromEntries(
      sidesOf(settings).flatMap((side, at) => ('dataset' in side ? [[at, { dataset: side.dataset }]] : [])),
    ),
  run: (settings, step) => evaluate(step, settings),
});
