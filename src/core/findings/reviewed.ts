// The last stage of a check: totals the rows found, sets apart those that exceptions accept, and saves both.

import { count, list as listed, plural, quoted } from '../base/words';
import type { Measured } from '../query/measured';
import type { Scope } from '../query/scope';
import type { Step } from '../steps/step';
import { groupByKey, pickRows, type RowList } from '../tables/row-list';
import { Totals } from '../values/money';
import { measureAmounts } from './amounts';
import { type About, type Anomalies, saveAnomalies } from './anomalies';
import { coverOf } from './cover';
import { type Exception, matchExceptions } from './exceptions';
import { ACCEPTED_ROWS } from './presentation';
import type { Review } from './settings';
import { type Total, Worth } from './worth';

export interface Reviewed {
  /** The rows that no exception covers. */
  list: RowList;
  found: Anomalies;
  /** `found`, then the accepted rows if there are any. */
  anomalies: Anomalies[];
  counts: Record<string, number>;
  figures?: { totals: Total[]; amounts?: Record<string, string> };
  /** To end the verdict's sentence with, such as `, worth 12.50 of 900.00`. */
  worth: string;
  /** To follow that sentence: the debits and credits behind it, and what the repeats alone are worth. */
  detail: string;
  notes: string[];
}

function keysOf(exceptions: Exception[]): string {
  const keys = [...new Set(exceptions.map(({ key }) => key))];
  return listed(keys.slice(0, 8).map(quoted), 8, keys.length);
}

async function setApart(
  step: Step,
  name: string,
  about: About,
  all: RowList & { unknown?: Set<number> },
  measured?: Measured,
) {
  const places = new Map(groupByKey(all).map((group) => [all.leads[group[0] as number] as number, group]));
  const { byLead, unused } = await matchExceptions(step, name, about, Int32Array.from(places.keys()), measured);
  const covers = new Map(
    [...byLead].map(([lead, exceptions]) => [
      lead,
      coverOf(
        exceptions,
        measured && Totals.of(all, places.get(lead)),
        measured?.places ?? 0,
        !!places.get(lead)?.some((at) => all.unknown?.has(at)),
      ),
    ]),
  );
  const { labels } = about;
  const coverAt = (at: number) => covers.get(all.leads[at] as number);
  const [open, accepted] = [new Map(labels.map((label, at) => [label, at])), new Map<string, number>()];
  const placed = (among: Map<string, number>, label: string) =>
    among.get(label) ?? among.set(label, among.size).size - 1;
  const relabelled = {
    ...all,
    labels: all.labels.map((label, at) => {
      const cover = coverAt(at);
      if (!cover) return label;
      return 'accepted' in cover ? placed(accepted, cover.accepted) : placed(open, `${labels[label]}; ${cover.lapsed}`);
    }),
  };
  const isAccepted = (at: number) => 'accepted' in (coverAt(at) ?? {});

  const lapsed = [...covers].flatMap(([lead, cover]) => ('lapsed' in cover ? { ...cover, lead } : []));
  const expired = [...new Set(lapsed.flatMap((cover) => cover.expired ?? []))];
  const exceeded = lapsed.flatMap(({ expired, lead }) => (expired ? [] : (byLead.get(lead)?.[0] ?? [])));
  const notes = [
    expired.length
      ? `As of ${step.today}, ${plural(expired.length, 'exception has', 'exceptions have')} expired: ${keysOf(expired)}.`
      : [],
    exceeded.length
      ? `${plural(exceeded.length, 'key is', 'keys are')} open again, because the amount is past what was accepted: ${keysOf(exceeded)}.`
      : [],
    unused.length
      ? `${plural(unused.length, 'exception')} in ${name} ${unused.length === 1 ? 'was' : 'were'} not needed: ${keysOf(unused)}.`
      : [],
  ].flat();
  return {
    open: { list: pickRows(relabelled, (at) => !isAccepted(at)), labels: [...open.keys()] },
    accepted: { list: pickRows(relabelled, isAccepted), labels: [...accepted.keys()] },
    notes,
    counts: { expiredExceptions: expired.length, exceededKeys: exceeded.length, unusedExceptions: unused.length },
  };
}

interface Found {
  list: RowList;
  /** Set if the engine that found the rows has already totalled them. */
  measured?: Measured;
  /** SQL for the rows that were checked, if not all were. */
  checked?(scope: Scope): Promise<string>;
  /** The name under which the list's total is reported. It defaults to the `kind` of the findings. */
  totalOf?: string;
  /** Whether to give a separate total of the repeats: all the listed rows but the first of each key. */
  totalsRepeats?: boolean;
}

/** Saves what an operation found, with its amounts totalled and its accepted exceptions set apart. */
export async function review(step: Step, settings: Review, about: About, found: Found): Promise<Reviewed> {
  const { amount, exceptions } = settings;
  const checked = found.checked ?? (async () => 'true');
  const measured = found.measured ?? (amount?.trim() ? await measureAmounts(step, settings, checked) : undefined);
  const all = { ...found.list, ...(await measured?.amountsOf(found.list.rows)) };
  const apart = exceptions ? await setApart(step, exceptions, about, all, measured) : undefined;
  const { list, labels } = apart?.open ?? { list: all, labels: about.labels };
  const anomalies = [await saveAnomalies(step.files, { ...about, labels }, list, measured)];
  if (apart?.accepted.list.rows.length) {
    const { matching, keys, hints, leadHeading, ...where } = about;
    const own = { ...where, ...ACCEPTED_ROWS, labels: apart.accepted.labels };
    anomalies.push(await saveAnomalies(step.files, own, apart.accepted.list, measured));
  }

  const [open, accepted] = anomalies as [Anomalies, Anomalies?];
  const worth = measured && new Worth(measured, settings);
  const [openTotals, acceptedTotals] = [Totals.of(list), Totals.of(apart?.accepted.list ?? {})];
  const isRepeat = (at: number) => list.rows[at] !== list.leads[at];
  const repeats = found.totalsRepeats ? Totals.of(list, [...list.rows.keys()].filter(isRepeat)) : undefined;
  const acceptedWorth = worth ? `, worth ${worth.nets(acceptedTotals)},` : '';
  const notes = [
    accepted
      ? `${plural(accepted.count, 'row')} with ${plural(accepted.keyCount, 'key')}${acceptedWorth} ${accepted.count === 1 ? 'is' : 'are'} accepted by ${exceptions}.${worth?.netting(acceptedTotals) ?? ''}`
      : [],
    apart?.notes ?? [],
    measured?.empty ? `The amount is empty in ${count(measured.empty)} of the rows checked.` : [],
    measured?.notes ?? [],
    worth?.notes() ?? [],
  ].flat();
  const counts = apart && {
    acceptedRows: accepted?.count ?? 0,
    acceptedKeys: accepted?.keyCount ?? 0,
    ...apart.counts,
  };
  const reviewed = { list, found: open, anomalies, counts: counts ?? {}, notes };
  if (!worth) return { ...reviewed, worth: '', detail: '' };

  const repeatsWorth = repeats?.size
    ? ` Without the first row of each key, the repeats are worth ${worth.nets(repeats)}.`
    : '';
  return {
    ...reviewed,
    figures: worth.figures({
      checked: measured.totals,
      [found.totalOf ?? about.kind]: openTotals,
      ...(repeats && { repeats }),
      ...(apart && { accepted: acceptedTotals }),
    }),
    worth: `, worth ${open.count ? worth.nets(openTotals, measured.totals) : worth.nets(measured.totals)}`,
    detail: worth.netting(open.count ? openTotals : measured.totals) + repeatsWorth,
  };
}
