import { CURRENCY_CODES } from '../fields/currencies';
import { findName } from '../tables/table';

const CURRENCY_NAME =
  /(?:^|[^\p{L}])(?:cur|curr|ccy|crcy|cy|wkz|waers|měna)(?:[ _]?(?:code|cd|id))?$|(?:currency|währung|waehrung|devise|divisa|moneda|moeda|valuta|waluta)(?:[ _]?(?:code|key|id|iso))?$/iu;
const AMOUNT_NAME = /amount|amt|value|total|betrag|montant|import[eo]|bedrag/i;
/** Such as `Amount LC` or `Group amount`: already in one currency, whatever the document's was. */
const CONVERTED = /(?:^|[^\p{L}])(?:lc|gc|hw|lcy|local|group|base|reporting|functional|company)(?:[^\p{L}]|$)/iu;

/**
 * The field that says which currency an amount is in, going by the names. A formula that multiplies or divides may
 * convert, so it gets none. Of several such fields, the one nearest to the amount is taken.
 */
export function suggestCurrency(amount: string, names: string[]): string | undefined {
  const field = findName(names, amount.trim().replace(/^"(.*)"$/, '$1'));
  const namesCurrency = amount.split(/[^A-Za-z]/).some((word) => CURRENCY_CODES.includes(word));
  if (namesCurrency || (field === undefined && /[*/]/.test(amount))) return undefined;
  const place = names.findIndex((name) => (field === undefined ? amount.includes(name) : name === field));
  const distance = (name: string) => Math.abs(names.indexOf(name) - place - 0.25);
  return names
    .filter((name) => CURRENCY_NAME.test(name.trim()) && !AMOUNT_NAME.test(name) && name !== field)
    .filter((name) => CONVERTED.test(name) === CONVERTED.test(amount))
    .sort((a, b) => distance(a) - distance(b))[0];
}
