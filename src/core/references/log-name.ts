import { Refusal } from '../problem';

export const LOG = 'TLOG_REF_ERRORS_VALUES';
/** The log has a column for each. */
export const MOST_KEY_FIELDS = 20;

export function refuseIfLog(dataset: string): void {
  if (dataset.toUpperCase() === LOG)
    throw new Refusal(
      'settings',
      `${LOG} is the log of missing references. Only Resolve Missing References writes to it.`,
    );
}
