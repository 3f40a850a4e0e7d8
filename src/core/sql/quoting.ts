/** `identifier` and `literal` are the only two ways in which a user's text may enter SQL. */
export const identifier = (name: string): string => `"${name.replaceAll('"', '""')}"`;

export const literal = (text: string): string =>
  text.includes('\0') ? `(${text.split('\0').map(literal).join(' || chr(0) || ')})` : `'${text.replaceAll("'", "''")}'`;

export const allOf = (conditions: string[]): string => conditions.join(' AND ') || 'true';
export const anyOf = (conditions: string[]): string => (conditions.length ? `(${conditions.join(' OR ')})` : 'false');

/** DuckDB's SQL for `use(value)`, in which `value` is worked out only once. */
export const evaluatedOnce = (value: string, use: (name: string) => string): string =>
  `list_transform([${value}], lambda "#v": ${use('"#v"')})[1]`;
