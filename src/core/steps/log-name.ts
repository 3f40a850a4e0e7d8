import { Refusal } from '../base/problem';

export const LOG = 'TLOG_REF_ERRORS_VALUES';
/** The most fields that a business key may have. The log has a column for each of them. */
export const MOST_KEY_FIELDS = 20;

export function refuseIfLog(dataset: string): void {
  if (dataset.toUpperCase() === LOG)
    throw new Refusal(
      'settings',
      `${LOG} is the log of missing references. Only Resolve Missing References writes to it.`,
    );
}
