import type { Asks, Wanted } from '../planner/prepare';
import { fieldsInFormula, formulasOf } from '../sql/formula';
import type { FirstCells } from '../tables/rows';
import {
  type Field,
  fieldNames,
  findField,
  markField,
  requireField,
  rivalField,
  type Table,
  userFields,
} from '../tables/table';

/** What an operation reads of one dataset. Only this is loaded, and next month's files are checked against it. */
export interface Use {
  dataset: string;
  fields?: string[];
  formulas?: string[];
  /** Each is a field’s name, or else a formula. */
  fieldsOrFormulas?: string[];
  /** Names fields to read if the dataset has them. It may choose them by looking at each field's first cells. */
  ifPresent?(firstCells: FirstCells): string[];
  allFields?: boolean;
  /** Fields to be read as numbers or dates as far as they can, however many stray cells they have. */
  expected?: ReadonlyMap<string, 'number' | 'date'>;
  asks?: Asks<string[] | 'all'>;
}

/** The fields of a table that a use names, directly or in formulas. */
export function fieldsOfUse(use: Use, alias: string, table: Table, firstCells: FirstCells): Wanted {
  const { dataset, asks } = use;
  const names = fieldNames(table);
  const require = (name: string) => requireField(table, dataset, name);
  const fieldsIn = (of: Use) =>
    [...new Set(formulasOf(of, names).flatMap((formula) => fieldsInFormula(formula, alias, names)))].map(require);
  const [formulaFields, inConditions] = [fieldsIn(use), fieldsIn({ ...use, fieldsOrFormulas: [] })];
  const optional = use.ifPresent?.(firstCells).flatMap((name) => findField(table, name) ?? []) ?? [];
  const all = use.allFields ? userFields(table) : [];
  const others = [(use.fields ?? []).map(require), inConditions, optional, all, markField(table) ?? []].flat();
  const withRivals = (some: Field[]) => [...some, ...some.flatMap((field) => rivalField(field) ?? [])];
  return {
    alias,
    dataset,
    table,
    formulaFields,
    firstCells,
    fields: withRivals([...new Set([...others, ...formulaFields])]),
    amountFields: withRivals(formulaFields.filter((field) => !others.includes(field))),
    expected: new Map([...(use.expected ?? [])].map(([name, kind]) => [require(name), kind])),
    asks: typeof asks === 'object' ? { repeatsOf: asks.repeatsOf === 'all' ? all : asks.repeatsOf.map(require) } : asks,
  };
}
