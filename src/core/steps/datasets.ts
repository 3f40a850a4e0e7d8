import { Refusal } from '../base/problem';
import { list, quoted } from '../base/words';
import { type ReadOptions, withMeaning } from '../reading/settings';
import { type Field, findField, type Table, userFields } from '../tables/table';
import type { KeyRegistry } from './key-registry';
import { LOG, refuseIfLog } from './log-name';

/** The datasets as a run sees them: each operation gets the result of the one before, and nothing is saved yet. */
export class Datasets {
  /** Names of the starting datasets that were looked at. */
  readonly read = new Set<string>();
  readonly changed = new Map<string, Table>();
  private readonly lost = new Map<string, 'rows' | 'values'>();
  private readonly started = new Map<string, Table>();

  /** Datasets that the next run starts from as this one leaves them. */
  private readonly carried = new Set([LOG]);

  constructor(
    private readonly starts: ReadonlyMap<string, Table>,
    /** The number of the run, or 0 outside one. */
    readonly run: number,
    /** The run's own copy of the key registry, which its operations may change. */
    readonly keyRegistry: KeyRegistry,
    private readonly remembered: Record<string, { read?: ReadOptions; fields?: string[] }> = {},
    /**
     * Checks that may throw to refuse a starting dataset. `beforeRead` runs when it is first read, and `beforeChange`
     * when one that was read is first changed.
     */
    private readonly guards?: Record<'beforeRead' | 'beforeChange', (name: string) => void>,
  ) {}

  has(name: string): boolean {
    return this.changed.has(name) || this.starts.has(name);
  }

  table(name: string, role = 'target'): Table {
    return this.changed.get(name) ?? this.start(name, role);
  }

  /** A dataset as it was when the run began, with the types, renames and NULL markers that the DTP remembers. */
  start(name: string, role = 'target'): Table {
    const known = this.started.get(name);
    if (known) return known;
    this.guards?.beforeRead(name);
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

  /** Stores an operation's result. `loses` says what the change destroys: whole rows, or a field's earlier values. */
  replace(
    name: string,
    table: Table,
    { carryOver, loses }: { carryOver?: boolean; loses?: 'rows' | 'values' } = {},
  ): void {
    refuseIfLog(name);
    if (this.read.has(name) && !this.changed.has(name)) this.guards?.beforeChange(name);
    if ((this.changed.get(name) ?? this.starts.get(name))?.ownedKeys && !table.ownedKeys) {
      throw new Refusal(
        'settings',
        `${name} owns surrogate keys, which would be lost. Choose another name, or use Load Records.`,
      );
    }
    if (carryOver || table.ownedKeys) this.carried.add(name);
    if (loses && this.lost.get(name) !== 'values') this.lost.set(name, loses);
    const lost = this.lost.get(name);
    if (table.ownedKeys ? lost : lost === 'values' && this.carried.has(name)) {
      const harm =
        lost === 'rows'
          ? 'deleting or remaking its rows would lose records and their keys'
          : 'a field worked out from itself would change again on every run';
      throw new Refusal(
        'settings',
        `${name} carries over from run to run, so ${harm}. Do that on a dataset of incoming records, and bring them in with Load Records.`,
      );
    }
    this.changed.set(name, table);
  }

  /** Replaces a dataset that is a query on a server with its fetched rows, for the rest of the run. */
  bring(name: string, table: Table): void {
    (this.changed.has(name) ? this.changed : this.started).set(name, table);
  }

  replaceLog(table: Table): void {
    this.changed.set(LOG, table);
  }

  carriesOver(name: string): boolean {
    return this.carried.has(name);
  }

  /** User fields in the order that the DTP remembers, so that a moved column changes no verdict. New ones come last. */
  definedOrder(name: string): Field[] {
    const table = this.table(name);
    const known = this.remembered[name]?.fields?.flatMap((field) => findField(table, field) ?? []) ?? [];
    return [...new Set([...known, ...userFields(table)])].filter(({ role }) => !role);
  }
}
