// The system fields in which a dataset of records keeps each record's state.

import type { Job } from '../../base/job';
import type { Files } from '../../base/store';
import type { Cell } from '../../tables/body';
import { streamRows } from '../../tables/rows';
import { type Field, findField, type NewField, only, type Role, type Table } from '../../tables/table';

export const [PLACEHOLDER, RETIRED] = ['placeholder', 'retired'];
/** In place of a run's number, for a full load that no run has seen yet. */
export const NO_RUN = '0';

export const [ADDED, UPDATED] = ['added', 'updated'];
/** How a record came: in its dataset's own files, or by Load Records. */
export const [BY_FILE, BY_HAND] = ['file', 'hand'];

/** The system fields that records stored in format 1 have. The others may be absent. */
const FIRST_ROLES = ['mark', 'changedIn', 'filledIn'] as const;
const BOOKKEEPING = [...FIRST_ROLES, 'change', 'cameBy'] as const;

const withRoles = (table: Table, roles: readonly Role[]) =>
  roles.flatMap((role) => table.fields.find((field) => field.role === role) ?? []);

export const STATE_HEADING = 'Record';
export const STATES = [ADDED, UPDATED, PLACEHOLDER, RETIRED];
export const stateFields = (table: Table): Field[] => withRoles(table, ['mark', 'change']);
/** A record's state, from its cells in `stateFields`. The default is `updated`, since the record may not be new. */
export const stateOf = ([mark, change]: Cell[]): string => mark ?? change ?? UPDATED;

/**
 * The column of each system field in a dataset of records. `fields` are those that must be added to the table for that:
 * `more`, and any system fields that it lacks.
 */
export function systemColumns(table: Table, more: NewField[] = []) {
  const absent = BOOKKEEPING.filter((role) => !table.fields.some((field) => field.role === role));
  const fields = [...more, ...absent.map((role): NewField => ({ name: role, role, declared: 'text' }))];
  const all = [...table.fields, ...fields];
  const at = (role: Role) => all.findIndex((field) => field.role === role);
  return {
    fields,
    mark: at('mark'),
    changedIn: at('changedIn'),
    filledIn: at('filledIn'),
    change: at('change'),
    cameBy: at('cameBy'),
    key: all.findIndex(({ name, role }) => role === 'surrogate' && name === table.ownedKeys?.field),
  };
}

export interface RecordState {
  row: number;
  key: Cell;
  mark: Cell;
  changedIn: Cell;
  filledIn: Cell;
}

/** The system fields of each record. */
export async function readStates(files: Files, table: Table, job: Job): Promise<RecordState[]> {
  const fields = withRoles(table, FIRST_ROLES);
  if (fields.length < FIRST_ROLES.length) return [];
  const keyField = table.ownedKeys && findField(table, table.ownedKeys.field);
  const states: RecordState[] = [];
  for await (const rows of streamRows(
    files,
    only(table, [...fields, ...(keyField ? [keyField] : [])]),
    job,
    'Reading records',
  )) {
    for (const {
      number,
      cells: [mark = null, changedIn = null, filledIn = null, key = null],
    } of rows)
      states.push({ row: number, key, mark, changedIn, filledIn });
  }
  return states;
}
