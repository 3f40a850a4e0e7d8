// What the names of fields and files say about them.
import { plainText } from '../values/loose-text';

/** Words that say that a field identifies something, but not what. */
const IDENTIFIER = /^(?:id|ids|key|code|cd|no|nr|num|nbr|number|nummer|numero|ref|reference|pk|fk|iata|sk)$/;
const ENDS_IN_IDENTIFIER = /(?<=\p{L}{3})(?:id|key|code|nr|no|num|number|nummer)$/u;

/** Things that keys refer to, each with the words that stand for it. */
const THINGS = Object.entries({
  customer: /^(?:cust|client|debtor|debitor|buyer|payer|kund|kunnr|klant|soldto|billto|shipto)/,
  supplier: /^(?:suppl|vend|creditor|kreditor|payee|lieferant|lifnr|fournisseur|proveedor|fornitor|leverancier)/,
  product: /^(?:prod|item|sku|material|matnr|articl|artikel|parts?$|catalog)/,
  employee: /^(?:employ|emp$|staff|worker|personnel|mitarbeit)/,
  account: /^(?:acc?ount|acct?$|gl$|kont|sachkont|compte|cuenta|conto|nominal|chart|coa$)/,
  centre: /^(?:cent(?:re|er)|costcent|cc$|kostenstell|kostl)/,
  project: /^(?:proje|wbs)/,
  invoice: /^(?:invoic|inv$|bills?$|rechnung|factur|fattur)/,
  order: /^(?:orders?$|auftrag|commande|pedido)/,
  document: /^(?:doc|beleg|voucher|entry|entries|posting|transaction|txn|payment)/,
});

/** The words of a name, but for those such as `No` and `Code`. */
export function wordsOf(name: string): string[] {
  const spaced = name.trim() === '#' ? 'row' : name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  const words =
    plainText(spaced)
      .replace(/(bill|sold|ship)\W*to\b/, '$1to')
      .match(/\p{L}+/gu) ?? [];
  return words.filter((word) => !IDENTIFIER.test(word));
}

/** The words of a name that say what it is about, each in one spelling. */
export function subjectsOf(name: string): string[] {
  return wordsOf(name)
    .map((word) => THINGS.find(([, pattern]) => pattern.test(word))?.[0] ?? word.replace(ENDS_IN_IDENTIFIER, ''))
    .map((word) => word.replace(/ies$/, 'y').replace(/(?<=..[^s])s$/, ''));
}

const isThing = (subject: string) => THINGS.some(([thing]) => thing === subject);
const isSame = (a: string, b: string) =>
  a === b || (Math.min(a.length, b.length) > 3 && (a.startsWith(b) || b.startsWith(a)));

/** The share of the shorter name's subjects that the other has too. */
export function likeness(a: string[], b: string[]): number {
  const [fewer, more] = a.length < b.length ? [a, b] : [b, a];
  return fewer.filter((one) => more.some((other) => isSame(one, other))).length / (fewer.length || 1);
}

/** Whether two names are about different things, as an invoice's number and a customer's are. Anything has an account. */
export function clash(a: string[], b: string[]): boolean {
  const [left = [], right = []] = [a, b].map((subjects) => subjects.filter((one) => isThing(one) && one !== 'account'));
  return left.length > 0 && right.length > 0 && !left.some((thing) => right.includes(thing));
}

const has = (pattern: RegExp) => (subjects: string[]) => subjects.some((subject) => pattern.test(subject));

export const isRowNumber = has(/^(?:row|line|index|idx|seq|sequence|pos|position|lfd|zeile|unnamed|column)$/);
export const isLabel = has(/^(?:name|description|desc|text|title|label|bezeichnung|nom|nombre|memo)$/);
/** Attributes that many files carry along, and that so match between any two of them. */
export const isAttribute = has(
  /^(?:currenc|cur$|curr$|ccy|wahrung|waehrung|devise|countr|land|city|ort$|town|region|state|statu|type|unit|uom|term|language|categor|group|segment|vat|tax|zip|post(?:al|code)?$|plz)/,
);
/** Fields within which other keys are given out. */
export const isEntity = has(
  /^(?:company|co$|entity|subsidiary|bukr|rbukr|buchungskrei|mandant|gesellschaft|societ|sociedad|plant|werk|branch|org)/,
);
export const isMoney = has(
  /^(?:amount|amt|total|balance|debit$|net$|gross|value|quantity|qty|betrag|saldo|soll|montant|import[eo]|bedrag|freight)/,
);
/** Money that can be totalled on its own, as a quantity or a debit without its credit cannot. */
export const isTotalled = has(/^(?:amount|amt|balance|value|betrag|saldo|montant|import[eo]|bedrag)/);
export const isMeasure = has(/^(?:day|hour|week|month|year|period|age|count|percent|rate|weight|size|stock)$/);
/** For a file's name: it lists what happened, or it lists things. */
export const isAboutEvents = has(
  /^(?:invoice|order|document|sale|purchase|ledger|journal|line|detail|booking|buchung|balance|tb|trial|open|movement|receipt|expense|fact|timesheet|shipment|statement)$/,
);
export const isAboutThings = has(
  /^(?:customer|supplier|product|employee|account|centre|project|master|stamm\w*|mapping|map|list|lookup|dim|directory|register)$/,
);
