import { Refusal } from '../problem';
import { withMeaning } from '../reading/settings';
import { type Field, findField, type Table, userFields } from '../tables/table';
import { list, quoted } from '../words';
import type { Dtp } from '../workspace/dtp';

/** The datasets as a run sees them: each operation gets the result of the one before, and nothing is saved yet. */
export class Datasets {
  /** Names of the starting datasets that were looked at. */
  readonly read = new Set<string>();
  readonly changed = new Map<string, Table>();
  private readonly started = new Map<string, Table>();

  constructor(
    private readonly starts: ReadonlyMap<string, Table>,
    private readonly remembered: NonNullable<Dtp['datasets']> = {},
  ) {}

  has(name: string): boolean {
    return this.changed.has(name) || this.starts.has(name);
  }

  table(name: string, role = 'target'): Table {
    return this.changed.get(name) ?? this.start(name, role);
  }

  /** As the run found it, with the answers that the DTP remembers. */
  start(name: string, role = 'target'): Table {
    const known = this.started.get(name);
    if (known) return known;
    const start = this.starts.get(name);
    if (!start) {
      const names = list([...new Set([...this.starts.keys(), ...this.changed.keys()])].map(quoted));
      const message = name
        ? `There is no dataset ${quoted(name)}. ${names ? `There are ${names}.` : 'Add a file for it.'}`
        : `Choose a ${role} dataset.`;
      throw new Refusal('settings', message, { place: { dataset: name } });
    }
    const table = withMeaning(start, this.remembered[name]?.read ?? {});
    this.read.add(name);
    this.started.set(name, table);
    return table;
  }

  replace(name: string, table: Table): void {
    this.changed.set(name, table);
  }

  /** User fields in the order that the DTP remembers, so that a moved column changes no verdict. New ones come last. */
  definedOrder(name: string): Field[] {
    const table = this.table(name);
    const known = this.remembered[name]?.fields?.flatMap((field) => findField(table, field) ?? []) ?? [];
    return [...new Set([...known, ...userFields(table)])].filter(({ role }) => !role);
  }
}
