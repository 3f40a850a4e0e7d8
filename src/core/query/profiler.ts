import type { Job } from '../base/job';
import { bodyId } from '../tables/body';
import { bodyOf, type Field, type Table } from '../tables/table';
import { showsConvention } from '../values/conversion';
import { isNamedFormat } from '../values/formats';
import type { Notation, Profile } from '../values/profile';
import { isNumberFormat } from '../values/spellings';
import { type Detected, detect, type Known } from './detection';
import type { Loader } from './loader';
import { CellSurvey } from './survey';

/** Whether another field of the file settles a doubt of this kind. */
const decides = ({ type, notation, rival, codes }: Profile, doubted: Notation): boolean =>
  type !== 'text' && !rival && !codes && notation?.kind === doubted.kind && showsConvention(notation);

/** Types fields on demand and remembers the result, which never changes, as files do not. */
export class Profiler {
  private readonly detected = new Map<string, Detected>();

  constructor(private readonly loader: Loader) {}

  /** Types several fields in one scan of their file, ahead of `profile`. */
  async prepare(table: Table, fields: Field[], job: Job): Promise<void> {
    await this.detect(table, fields, job);
  }

  /** Whether one of these has a cell such as `NULL`, which is empty only if another field shows that it is. */
  async dependsOnOthers(table: Table, fields: Field[], job: Job): Promise<boolean> {
    return (await this.detect(table, fields, job)).some(({ unproven }) => unproven.length > 0);
  }

  /**
   * The field's profile. Its file's other fields are looked at only when they could settle something. With `expected`,
   * it gets a notation of that kind even if most of its cells are odd.
   */
  async profile(table: Table, field: Field, job: Job, expected?: Known['expected']): Promise<Profile> {
    let [own] = (await this.detect(table, [field], job)) as [Detected];
    if (expected && !own.notation && !own.codes && !field.format && !field.declared)
      [own] = (await this.detect(table, [field], job, expected)) as [Detected];
    if ((!own.rival || field.format) && own.unproven.length === 0) return own;

    const siblings = table.fields.filter((other) => other !== field && other.body === field.body && !other.declared);
    const others = await this.detect(table, siblings, job);
    const proven = own.unproven.filter((marker) => others.some(({ nulls }) => nulls.includes(marker)));
    const profile: Profile = { ...own, nulls: [...own.nulls, ...proven] };
    const { notation, rival } = own;
    if (!notation || !rival || field.convention) return profile;

    const evidence = new Set(others.filter((other) => decides(other, notation)).map((other) => other.notation?.format));
    if (evidence.size !== 1) return profile;
    return {
      ...profile,
      notation: evidence.has(rival.format) ? rival : notation,
      rival: undefined,
      examples: undefined,
      inferred: true,
    };
  }

  private async detect(table: Table, fields: Field[], job: Job, expected?: Known['expected']): Promise<Detected[]> {
    const nullsOf = (field: Field) => (field.declared ? [] : (table.nulls ?? []));
    const keyOf = (field: Field) =>
      JSON.stringify([
        bodyId(bodyOf(table, field)),
        field.column,
        field.format,
        field.declared,
        field.strict,
        field.convention,
        table.nulls,
        expected,
      ]);
    const fresh = fields.filter((field) => !this.detected.has(keyOf(field)));
    const { loader } = this;
    for (const [at, body] of table.bodies.entries())
      loader.passes.prepare(body, { shapes: fresh.flatMap((field) => (field.body === at ? field.column : [])) }, job);
    const shapes = await Promise.all(
      fresh.map((field) => loader.passes.shapes(bodyOf(table, field), field.column, job)),
    );
    const someCells = (field: Field) => {
      const { cells, hidesDigits } = shapes[fresh.indexOf(field)] as (typeof shapes)[0];
      const format = field.format ?? field.declared ?? 'text';
      const isDate = format !== 'text' && !isNumberFormat(format);
      // Which cells are the user's NULL markers, or dates such as 20261231 or FY26-10, does not show in their shapes.
      return nullsOf(field).length || !isNamedFormat(format) || (isDate && hidesDigits) ? undefined : cells;
    };
    await loader.load(
      table,
      fresh.filter((field) => !someCells(field)),
      job,
    );
    for (const field of fresh) {
      job.report({ label: `Checking the type of ${field.name}` });
      const [nulls, some] = [nullsOf(field), someCells(field)];
      const survey = new CellSurvey(loader.engine, job, nulls, {
        some,
        loadAll: () => loader.cells(table, field, job),
      });
      const found = await detect(survey, {
        name: field.name,
        chosen: !!field.format,
        format: field.format ?? field.declared,
        strict: field.strict,
        expected,
        storedNumbers: field.storedNumbers,
        convention: field.convention === 'open' ? undefined : field.convention,
        markers: !field.declared && !table.nulls,
      });
      // The survey never saw the user's NULL markers, so its cells are not all the cells.
      const filled = nulls.length ? bodyOf(table, field).rowCount : found.filled;
      this.detected.set(keyOf(field), { ...found, filled, nulls: [...nulls, ...found.nulls] });
    }
    return fields.map((field) => this.detected.get(keyOf(field)) as Detected);
  }
}
