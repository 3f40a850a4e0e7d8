import { TRINO } from './dialect';

/** Upgrades a stored audit of an operation that has only the connection's name, as `trino`, to one with `remote`. */
export const withRemote = ({ trino, ...operation }: { trino?: string }): object =>
  trino ? { ...operation, remote: { engine: TRINO.name, connection: trino } } : operation;
