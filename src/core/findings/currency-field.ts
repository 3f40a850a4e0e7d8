import { findName } from '../base/words';
import type { Cell } from '../tables/body';
import type { FirstCells } from '../tables/rows';
import { CURRENCY_CODES } from '../values/currencies';

const CURRENCY_NAME =
  /(?:^|[^\p{L}])(?:cur|curr|ccy|crcy|cy|wkz|whg|waers|měna)(?:[ _]?(?:code|cd|id))?\.?$|(?:currency|währung|waehrung|devise|divisa|moneda|moeda|valuta|waluta)(?:[ _]?(?:iso|code|key|id))*$/iu;
const AMOUNT_NAME = /amount|amt|value|total|betrag|montant|import[eo]|bedrag/i;
/** Such as `Amount LC` or `Group amount`: already in one currency, whatever the document's was. */
const CONVERTED =
  /(?:^|[^\p{L}])(?:lc|gc|hw|lcy|local|group|base|reporting|functional|company|dmbtr|hwaer|hsl|rhcur)(?:[^\p{L}]|$)/iu;
const RATE = /(?<!(?:vat|tax|discount|interest|hourly).?)rate|kurs|koers|taux|cambio|exch|\bfx\b/i;

const holdsCodes = (cells: Cell[]) =>
  cells.some(Boolean) && cells.every((cell) => !cell?.trim() || CURRENCY_CODES.includes(cell.trim()));

/** Whether a formula multiplies or divides by a rate of exchange, so that its result is in another currency. */
export const converts = (amount: string): boolean => /[*/]/.test(amount.replace(/"[^"]*"/g, '')) && RATE.test(amount);

/**
 * The field that says which currency an amount is in, going by its name or its first cells. Of several such fields, the
 * one nearest to the amount is taken.
 */
export function suggestCurrency(amount: string, firstCells: FirstCells): string | undefined {
  const names = [...firstCells.keys()];
  const field = findName(names, amount.trim().replace(/^"(.*)"$/, '$1'));
  const namesCurrency = amount.split(/[^A-Za-z]/).some((word) => CURRENCY_CODES.includes(word));
  if (namesCurrency || (field === undefined && converts(amount))) return undefined;
  const place = names.findIndex((name) => (field === undefined ? amount.includes(name) : name === field));
  const distance = (name: string) => Math.abs(names.indexOf(name) - place - 0.25);
  const isNamed = (name: string) => CURRENCY_NAME.test(name.trim()) && !AMOUNT_NAME.test(name);
  return names
    .filter((name) => name !== field && (isNamed(name) || holdsCodes(firstCells.get(name) ?? [])))
    .filter((name) => CONVERTED.test(name) === CONVERTED.test(amount))
    .sort((a, b) => distance(a) - distance(b))[0];
}
