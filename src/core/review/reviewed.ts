import { type About, type Anomalies, pickRows, type RowList, saveAnomalies } from '../runs/anomalies';
import type { Scope } from '../runs/scope';
import type { Step } from '../runs/step';
import { count, plural } from '../words';
import { type Measured, measureAmounts } from './amounts';
import { type KeyPart, matchExceptions } from './exceptions';
import { amountText, grouped, sum } from './money';
import type { Review } from './settings';

export interface Reviewed {
  /** The rows that no exception covers. */
  list: RowList;
  found: Anomalies;
  /** `found`, then the accepted rows if there are any. */
  anomalies: Anomalies[];
  counts: Record<string, number>;
  amounts?: Record<string, string>;
  /** To end the verdict with, such as `, worth 12.50 of 900.00`. */
  worth: string;
  notes: string[];
}

async function setApart(step: Step, name: string, parts: KeyPart[], about: About, all: RowList) {
  const { byLead, notes, counts } = await matchExceptions(
    step,
    name,
    about,
    parts,
    Int32Array.from(new Set(all.leads)),
  );
  const { labels } = about;
  const exceptionAt = (at: number) => byLead.get(all.leads[at] as number);
  const [open, accepted] = [new Map(labels.map((label, at) => [label, at])), new Map<string, number>()];
  const placed = (among: Map<string, number>, label: string) =>
    among.get(label) ?? among.set(label, among.size).size - 1;
  const relabelled = {
    ...all,
    labels: all.labels.map((label, at) => {
      const exception = exceptionAt(at);
      if (!exception) return label;
      if (!exception.expired) return placed(accepted, exception.label);
      return placed(open, `${labels[label]}; its exception expired on ${exception.expires}`);
    }),
  };
  const isAccepted = (at: number) => exceptionAt(at)?.expired === false;
  return {
    open: { list: pickRows(relabelled, (at) => !isAccepted(at)), labels: [...open.keys()] },
    accepted: { list: pickRows(relabelled, isAccepted), labels: [...accepted.keys()] },
    notes,
    counts,
  };
}

/** Saves what an operation found, with its amounts totalled and its accepted exceptions set apart. */
export async function review(
  step: Step,
  { amount, exceptions }: Review,
  about: About,
  found: { list: RowList; parts: KeyPart[]; measured?: Measured; checked?(scope: Scope): Promise<string> },
): Promise<Reviewed> {
  const checked = found.checked ?? (async () => 'true');
  const measured = found.measured ?? (amount?.trim() ? await measureAmounts(step, amount, checked) : undefined);
  const all = { ...found.list, amounts: await measured?.amountsOf(found.list.rows) };
  const apart = exceptions ? await setApart(step, exceptions, found.parts, about, all) : undefined;
  const { list, labels } = apart?.open ?? { list: all, labels: about.labels };
  const anomalies = [await saveAnomalies(step.files, { ...about, labels }, list, measured?.places)];
  if (apart?.accepted.list.rows.length) {
    const { matching, keys, ...where } = about;
    anomalies.push(
      await saveAnomalies(
        step.files,
        { ...where, kind: 'accepted', labels: apart.accepted.labels },
        apart.accepted.list,
        measured?.places,
      ),
    );
  }

  const [open, accepted] = anomalies as [Anomalies, Anomalies?];
  const amounts: Reviewed['amounts'] = measured && {
    checked: amountText(measured.total, measured.places),
    [about.kind]: amountText(sum(list.amounts), measured.places),
    ...(apart && { accepted: amountText(sum(apart.accepted.list.amounts), measured.places) }),
  };
  const acceptedWorth = amounts ? `, worth ${grouped(amounts.accepted)},` : '';
  const notes = [
    accepted
      ? `${plural(accepted.count, 'row')} with ${plural(accepted.keyCount, 'key')}${acceptedWorth} ${accepted.count === 1 ? 'is' : 'are'} accepted by ${exceptions}.`
      : [],
    apart?.notes ?? [],
    measured?.empty ? `The amount is empty in ${count(measured.empty)} of the rows checked.` : [],
  ].flat();
  return {
    list,
    found: open,
    anomalies,
    counts: apart ? { acceptedRows: accepted?.count ?? 0, acceptedKeys: accepted?.keyCount ?? 0, ...apart.counts } : {},
    amounts,
    worth: amounts
      ? `, worth ${open.count ? `${grouped(amounts[about.kind])} of ` : ''}${grouped(amounts.checked)}`
      : '',
    notes,
  };
}
