// The functions that formulas may call, and the SQL words that they treat specially.

const words = (text: string) => text.trim().split(/\s+/);

/**
 * The functions that a formula may call. Each depends only on its arguments, and both engines have it.
 * A list of what is allowed stays safe when DuckDB gains functions; a list of what is banned would not.
 */
export const FUNCTIONS = words(`
  coalesce nullif ifnull if greatest least cast try_cast
  abs sign round round_even floor ceil ceiling trunc mod pow power sqrt exp ln log log10 log2
  length len strlen char_length lower upper lcase ucase trim ltrim rtrim lpad rpad left right substr substring
  concat concat_ws replace translate reverse repeat position strpos instr contains starts_with ends_with prefix suffix
  split_part string_split str_split strip_accents nfc_normalize ascii unicode chr format printf md5 sha256
  regexp_matches regexp_full_match regexp_replace regexp_extract regexp_split_to_array
  levenshtein damerau_levenshtein jaro_similarity jaro_winkler_similarity
  year quarter month week weekofyear yearweek isoyear day dayofmonth dayofweek dayofyear isodow hour minute second
  monthname dayname last_day epoch extract date_part datepart date_trunc datetrunc date_diff datediff date_sub date_add
  make_date make_timestamp strftime strptime try_strptime to_years to_months to_weeks to_days to_hours to_minutes to_seconds
  list_contains list_position list_extract array_to_string
`);

/** Words of SQL itself that a bracket may follow. */
export const BEFORE_BRACKET = words(`
  and or not in is between like ilike glob similar to escape case when then else from for interval any all
  both leading trailing decimal numeric varchar char
`);

/**
 * Words that start a query or belong to one. As a field's name they need no quotes, since they can mean nothing else.
 */
export const QUERY_WORDS = words(`
  select with values table describe show summarize pivot unpivot pivot_wider pivot_longer union except intersect exists
  order group having where limit offset over window qualify columns lateral into check column default primary references
  unique foreign constraint create grant only using lambda
`);

/** Words whose value depends on the clock or the machine. */
export const MACHINE_WORDS = words(`
  current_date current_time current_timestamp localtime localtimestamp now today
  current_user current_role current_catalog current_schema session_user user
`);
