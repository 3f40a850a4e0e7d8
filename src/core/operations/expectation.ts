import { evaluate } from '../expectations/evaluate';
import { expectationSettings, hasTwoSides } from '../expectations/settings';
import { defineOperation } from './operation';

export const expectation = defineOperation({
  id: 'expectation',
  title: 'Expectation',
  summary: 'Test that one set of rows contains or matches another, is empty, or has a row count.',
  warns: true,
  settings: expectationSettings,
  reads: (settings) => {
    const sides = [settings.first, ...(hasTwoSides(settings) && settings.second ? [settings.second] : [])];
    return Object.fromEntries(
      sides.flatMap((side, at) => ('dataset' in side ? [[at, { dataset: side.dataset }]] : [])),
    );
  },
  run: (settings, step) => evaluate(step, settings),
});
