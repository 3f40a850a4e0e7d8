// What reports call the lines that are not rows. A label alone proves little: `Total SA` is a customer.
import { CURRENCY_CODES } from '../../values/currencies';
import { withoutMonths } from '../../values/month-names';

const TOTAL =
  '(?:sub|sous-|del|grand)?tot(?:al(?:s|e|es|en|i|t)?|aal|aux)|sum|summa|summe|suma|som+a|somme|(?:ins)?gesamt\\p{L}*|\\p{L}+summe|ergebnis|' +
  'razem|ogółem|samtals|celkem|spolu|összesen|yhteensä|toplam|i alt|σύνολο|итого?|всего|разом|усього|[合总總小][计計]|[합소]계';
const QUALIFIERS =
  'grand|sub|overall|report|page|final|net|all|amounts?|balance|general[e]?|général|geral|complessivo|algemeen|genel|betrag|seite|liste|общий';
const BALANCE =
  '(?:opening|closing|beginning|ending|starting|previous) balance|balance [bc]/?[fd]|(?:brought|carried) (?:forward|down)|^balance:?$|' +
  '^saldo:?$|(?:anfangs|end|schluss|begin|eind)saldo|saldovortrag|übertrag|(?:alter|neuer) (?:saldo|kontostand)|' +
  'saldo (?:inicial|final[e]?|iniziale|anterior)|solde (?:initial|final|précédent|reporté)|(?:ancien|nouveau) solde|à reporter';
const RESULT =
  '^(?:net|gross|operating) (?:\\p{L}+ )?(?:assets|profit|income|loss|earnings|margin|movement)|^profit (?:before|after|for) .*|' +
  '^(?:saldo|solde) .*|^(?:percent(?:age)?|%) of .*|.* (?:count|average|anzahl|mittelwert)$';
const TRAILER = '^(?:TRL|TRAILER|FOOTER|EOF)$';

const word = (pattern: string, flags = '') => new RegExp(`(?<!\\p{L})(?:${pattern})(?!\\p{L})`, `iu${flags}`);
const [HAS_TOTAL, HAS_BALANCE, IS_TRAILER] = [word(TOTAL), word(BALANCE), new RegExp(TRAILER)];
const IS_RESULT = word(RESULT);
const FILLERS = word(`${TOTAL}|${QUALIFIERS}|${CURRENCY_CODES.join('|')}`, 'g');
const TOTAL_FOR = word(`^(?:${TOTAL}) (?:for|für|pour|voor|per|of)`);
const COMPANY = /^total,? (?:s\.?a\.?s?|se|ag|gmbh|ltd|limited|inc|llc|plc|corp|co|bv|nv|s\.?p\.?a|s\.?r\.?l)\.?$/i;

/** A quick test that matches every label whose wording is not `other`, and rules out most of the rest. */
export const MAY_BE_WORDED =
  /tot|s[uo]m|sal|sold|samt|ergeb|bal|forw|down|trag|stand|report|raz|og|celk|spol|szes|yht|topl|i alt|net |gross |operating |profit | count|averag|anzahl|mittelw|\*|TRL|TRAI|FOOT|EOF|[\u0370-\uffff]/i;

/**
 * - `total`: it can only be a total's label, as `Total`, `Summe März` and `Total for Cash` are.
 * - `worded`: it has such a word, or SAP's stars, but could be a name.
 * - `balance`: an opening or closing balance, or an amount carried to the next page.
 * - `result`: a figure that is worked out from totals, as `Gross Profit` is, unless it is an account's name.
 * - `trailer`: the tag of an interface file's last record.
 */
export function wordingOf(label: string): 'total' | 'worded' | 'balance' | 'result' | 'trailer' | 'other' {
  if (!MAY_BE_WORDED.test(label) || COMPANY.test(label)) return 'other';
  if (IS_TRAILER.test(label)) return 'trailer';
  if (IS_RESULT.test(label) && !HAS_BALANCE.test(label)) return 'result';
  if (!HAS_TOTAL.test(label))
    return HAS_BALANCE.test(label) ? 'balance' : /^\*+(?: |$)/.test(label) ? 'worded' : 'other';
  return TOTAL_FOR.test(label) || !/\p{L}/u.test(withoutMonths(label.replace(FILLERS, ''))) ? 'total' : 'worded';
}

const PAGE =
  '(?:page|seite|blatt|pagina|página|strona|strana|sida|side|sivu|стр)\\.?:? *\\d+(?: *(?:of|von|de|di|van|sur|/) *\\d+)?';
export const HAS_PAGE_NUMBER = word(PAGE);
export const IS_PAGE_NUMBER = new RegExp(`^[-\\s]*${PAGE}[-\\s]*$`, 'iu');

/** What follows a heading that is printed again on the next page. */
export const CONTINUED = /^[\s(,-]*(?:$|cont|fort|suite|segue|vervolg)/i;

/** A last line that says that it is one, or closes a Markdown block. */
export const IS_END =
  /^(?:`{3,}|[-*=\s]*(?:end of (?:the )?(?:report|list|file|data)|ende de[rs] (?:liste|berichts?)|listenende|fin d[eu]l? (?:la )?(?:liste|rapport|informe)|einde (?:van de )?lijst)[-*=.\s]*)$/i;

const ROWS = '(?:rows?|row\\(s\\)|records?|zeilen?|datensätze|lignes?)';
const ROW_COUNTS = [
  `\\(([\\d,.]+) ${ROWS}(?: \\p{L}+)?\\)`,
  `([\\d,.]+) ${ROWS} (?:selected|affected|exported|in set.*|ausgewählt|betroffen)\\.?`,
  `(?:total |anzahl )?(?:number of )?(?:${ROWS}|(?:row|record) count): *([\\d,.]+)`,
];
const ROW_COUNT = new RegExp(`^(?:${ROW_COUNTS.join('|')})$`, 'iu');

/** The number in a line such as `(2 rows affected)`. */
export function statedRows(text: string): number | undefined {
  const found = ROW_COUNT.exec(text)?.slice(1).find(Boolean);
  return found === undefined ? undefined : Number(found.replace(/\D/g, ''));
}
