// Where the wanted cells of some lines lie, and what a segment's rules make of them.

import { joinBytes } from '../../base/store';
import { type Cell, type ColumnRule, cellChanger, decoderOf, type RowFile } from '../body';
import { escapeText, parseWrittenLine } from '../written-body';
import { type Lines, SLACK } from './lines';

const [LF, QUOTE] = [10, 34];
const [encoder, utf8] = [new TextEncoder(), decoderOf({})];

/** The cells of some columns in some rows. They are spelled as in a written body, so equal cells have equal bytes. */
export interface Spans {
  /** At least `SLACK` of them follow the last cell. */
  bytes: Uint8Array;
  /** Each row's number. */
  rows: Int32Array;
  /** How many rows each stands for, if not one. */
  counts?: Int32Array;
  width: number;
  /** A start and an end for each column, row after row. */
  bounds: Int32Array;
}

export const viewOf = ({ buffer, byteOffset, length }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, length);

export const spanText = (bytes: Uint8Array, start: number, end: number): string =>
  parseWrittenLine(utf8(bytes.subarray(start, end)), true)[0] ?? '';

/** Finds one file's spans, a column for each rule. It reuses its memory, so spans last only until the next are found. */
export class SpanFinder {
  private bounds = new Int32Array();
  private readonly changers: ((cell: Cell) => Cell)[];
  private readonly decode: (bytes: Uint8Array, start: number, end: number) => string;

  constructor(
    file: Pick<RowFile, 'separator' | 'encoding'>,
    private readonly rules: ColumnRule[],
  ) {
    const decode = decoderOf(file);
    this.changers = rules.map(cellChanger);
    this.decode =
      file.separator === undefined
        ? spanText
        : (bytes, start, end) => decode(bytes.subarray(start, end)).replaceAll('""', '"');
  }

  /** `rows` are among the lines, of which the first is row `firstRow`. `respelled` are cells that must be decoded. */
  find(bytes: Uint8Array, lines: Lines, rows: Int32Array, firstRow: number, respelled: Set<number>): Spans {
    const { rules } = this;
    const [step, size] = [rules.length * 2, rules.length * 2 * rows.length];
    if (this.bounds.length < size) this.bounds = new Int32Array(size * 2);
    const { bounds } = this;
    // The texts of the cells that change, each with its first bound, and the step to the next that has the same.
    const changed: [text: string, bound: number, step: number][] = [];
    for (const [place, { column, text, nulls, conversion }] of rules.entries()) {
      if (column === undefined) {
        changed.push([escapeText(text), place * 2, step]);
        continue;
      }
      this.bound(bytes, lines, rows, firstRow, column, place * 2);
      const changesAll = conversion || nulls?.length;
      for (let at = 0, bound = place * 2; (changesAll || respelled.size > 0) && bound < size; at++, bound += step) {
        const [start, end] = [bounds[bound] as number, bounds[bound + 1] as number];
        if (start < end && (changesAll || respelled.has(((rows[at] as number) - firstRow) * lines.width + column)))
          changed.push([escapeText(this.changers[place]?.(this.decode(bytes, start, end))), bound, size]);
      }
    }
    if (changed.length === 0) return { bytes, rows, width: rules.length, bounds };
    const all = joinBytes([
      bytes,
      encoder.encode(changed.map(([text]) => `${text}\n`).join('')),
      new Uint8Array(SLACK),
    ]);
    let start = bytes.length;
    for (const [, first, next] of changed) {
      const end = all.indexOf(LF, start);
      for (let bound = first; bound < size; bound += next) [bounds[bound], bounds[bound + 1]] = [start, end];
      start = end + 1;
    }
    return { bytes: all, rows, width: rules.length, bounds };
  }

  private bound(
    bytes: Uint8Array,
    lines: Lines,
    rows: Int32Array,
    firstRow: number,
    column: number,
    first: number,
  ): void {
    const { cuts, width, isQuoted } = lines;
    const { bounds } = this;
    const [step, quote] = [this.rules.length * 2, isQuoted ? QUOTE : -1];
    const lineEnd = lines.crlf && column === width - 1 ? 1 : 0;
    for (let at = 0, bound = first; at < rows.length; at++, bound += step) {
      const cell = ((rows[at] as number) - firstRow) * width + column;
      const start = (cuts[cell] as number) + 1;
      const inside = bytes[start] === quote ? 1 : 0;
      bounds[bound] = start + inside;
      bounds[bound + 1] = (cuts[cell + 1] as number) - lineEnd - inside;
    }
  }
}
