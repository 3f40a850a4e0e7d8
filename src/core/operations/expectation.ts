import { evaluate } from '../expectations/evaluate';
import { type Expectation, expectationSettings, hasTwoSides } from '../expectations/settings';
import { defineOperation } from './operation';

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
  onTrino: (settings) => sidesOf(settings).flatMap((side) => ('connection' in side ? side.connection : [])),
  reads: (settings) =>
    Object.fromEntries(
      sidesOf(settings).flatMap((side, at) => ('dataset' in side ? [[at, { dataset: side.dataset }]] : [])),
    ),
  run: (settings, step) => evaluate(step, settings),
});
