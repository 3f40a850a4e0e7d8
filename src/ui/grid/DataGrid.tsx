// biome-ignore-all lint/a11y/useSemanticElements: virtual rows are placed absolutely, which table elements do not allow
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid holds the focus and names its active cell
import { Box, Button, Text } from '@mantine/core';
import { columnResizingFeature, columnSizingFeature, tableFeatures, useTable } from '@tanstack/react-table';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useId, useMemo, useState } from 'react';
import type { Page } from '../../core/api/backend';
import type { View } from '../../core/api/views';
import { count } from '../../core/base/words';
import { tell } from '../backend/act';
import { useQuery } from '../backend/use-query';
import { ProblemNotice } from '../shared/Status';
import { Waiting } from '../shared/Waiting';
import { type Column, columnsOf, NearText } from './CellText';
import { copy, isSelected, moved, type Selection, type Spot } from './selection';
import { PAGE_ROWS, useRows } from './use-rows';
import { useTallScroll } from './use-tall-scroll';

interface Props {
  view: View;
  label: string;
  keyFields?: string[];
  /** Our own columns to leave out. */
  hidden?: string[];
  /** A taller header for each field, in place of its name. */
  header?: { height: number; width: number; render(field: string): ReactNode };
  /** Shows empty cells as a file does, not as NULL. */
  isRaw?: boolean;
  /** Told of the row that has the active cell, which is then marked. */
  onActive?(row: Page['rows'][number] | undefined, at: number): void;
  /** The row that is active at first. */
  startRow?: number;
  /** Shown under the rows, given how many there are. */
  footer?(rows: number): ReactNode;
}

const ROW_HEIGHT = 28;
const features = tableFeatures({ columnSizingFeature, columnResizingFeature });
/** The table models columns only: rows stay in the worker. */
const NO_ROWS: object[] = [];
const MARKS = ['Outcome', 'Record', 'Taken for'];

function widthOf({ at, name, ours }: Column, page: Page, least: number): number {
  const longest = Math.max(
    name.length,
    ours ? count(page.length).length + 1 : 4,
    ...page.rows.map((row) => String(row[at] ?? '').length),
  );
  return Math.max(ours ? 0 : least, Math.min(340, Math.round(longest * 8 + 26)));
}

/** `lefts` has how far each grid was scrolled across, by its label, so that sorting or searching stays in place. */
function Rows({
  view,
  label,
  keyFields,
  hidden,
  header,
  page,
  lefts,
  onActive,
  isRaw,
  startRow = 0,
}: Props & { page: Page; lefts: Map<string, number> }) {
  const [columns] = useState(() => columnsOf(page, hidden, keyFields));
  const least = header?.width ?? 64;
  const definitions = useMemo(
    () => columns.map((column) => ({ id: String(column.at), size: widthOf(column, page, least), minSize: 48 })),
    [columns, page, least],
  );
  const table = useTable({ features, columns: definitions, data: NO_ROWS, columnResizeMode: 'onChange' });
  const headers = table.getFlatHeaders();
  const headHeight = header?.height ?? ROW_HEIGHT + 2;
  const scroll = useTallScroll(headHeight + page.length * ROW_HEIGHT);
  const across = useVirtualizer({
    horizontal: true,
    count: columns.length,
    getScrollElement: () => scroll.ref.current,
    estimateSize: (at) => headers[at]?.getSize() ?? least,
    overscan: 2,
    initialOffset: lefts.get(label),
  });
  const totalWidth = table.getTotalSize();
  useEffect(() => void (totalWidth && across.measure()), [across, totalWidth]);

  const from = Math.max(0, Math.floor(scroll.top / ROW_HEIGHT) - 3);
  const to = Math.min(page.length, Math.ceil((scroll.top + scroll.viewport) / ROW_HEIGHT) + 3);
  const rowAt = useRows(view, page, from, to);
  const [start] = useState({ row: Math.max(0, Math.min(startRow, page.length - 1)), column: 0 });
  const [selection, select] = useState<Selection>({ anchor: start, active: start });
  const showStart = useEffectEvent(() => start.row > 0 && scroll.scrollTo((start.row - 5) * ROW_HEIGHT));
  useEffect(() => void showStart(), []);
  const { active } = selection;
  const activeRow = rowAt(active.row);
  const tellActive = useEffectEvent(
    (row: typeof activeRow) => (row || page.length === 0) && onActive?.(row, active.row),
  );
  useEffect(() => void tellActive(activeRow), [activeRow]);
  const id = useId();
  const last = { row: page.length - 1, column: columns.length - 1 };
  const choose = (spot: Spot, extend: boolean) => select({ anchor: extend ? selection.anchor : spot, active: spot });

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget) return;
    const command = event.ctrlKey || event.metaKey;
    const spot = moved(active, event.key, command, last, Math.floor((scroll.viewport - headHeight) / ROW_HEIGHT));
    if (spot) {
      choose(spot, event.shiftKey);
      scroll.scrollTo(
        Math.min(
          spot.row * ROW_HEIGHT,
          Math.max(scroll.top, headHeight + (spot.row + 1) * ROW_HEIGHT - scroll.viewport),
        ),
      );
      across.scrollToIndex(spot.column);
    } else if (command && event.key === 'a') select({ anchor: last, active: { row: 0, column: 0 } });
    else if (command && event.key === 'c') copy(view, columns, selection).catch(tell);
    else return;
    event.preventDefault();
  };

  const shown = across.getVirtualItems().map(({ index, start, size }) => {
    const column = columns[index] as Column;
    const look = [column.number && 'number', column.ours ? 'muted' : keyFields?.includes(column.name) && 'key'];
    return {
      ...column,
      index,
      place: {
        className: ['grid-cell', ...look].filter(Boolean).join(' '),
        style: { left: start, width: size },
        'aria-colindex': index + 1,
      },
    };
  });
  const markAt = page.about.findIndex((name) => MARKS.includes(name));
  const inSight = active.row >= from && active.row < to && shown.some(({ index }) => index === active.column);

  return (
    <div
      ref={scroll.ref}
      className="grid"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={page.length + 1}
      aria-colcount={columns.length}
      aria-multiselectable
      aria-activedescendant={inSight ? id : undefined}
      onScroll={(event) => {
        lefts.set(label, event.currentTarget.scrollLeft);
        scroll.onScroll();
      }}
      onKeyDown={onKeyDown}
    >
      <div
        style={{ height: scroll.height, width: totalWidth, minWidth: '100%', position: 'relative', overflow: 'clip' }}
      >
        <div className="grid-head" style={{ height: headHeight }}>
          <div className="grid-row" role="row" aria-rowindex={1}>
            {shown.map(({ index, name, ours, place }) => (
              <div key={index} role="columnheader" title={name} {...place}>
                {header && !ours ? header.render(name) : name}
                <div
                  className="grid-resizer"
                  aria-hidden
                  onMouseDown={headers[index]?.getResizeHandler()}
                  onTouchStart={headers[index]?.getResizeHandler()}
                />
              </div>
            ))}
          </div>
        </div>
        {Array.from({ length: Math.max(0, to - from) }, (_, offset) => from + offset).map((row) => (
          <div
            key={row}
            className="grid-row"
            role="row"
            aria-rowindex={row + 2}
            data-current={(onActive && row === active.row) || undefined}
            data-mark={rowAt(row)?.[markAt] ?? undefined}
            style={{ top: headHeight + row * ROW_HEIGHT + scroll.shift, height: ROW_HEIGHT }}
          >
            {shown.map(({ index: column, at, ours, beside = -1, place }) => {
              const [cell, isActive] = [rowAt(row)?.[at], active.row === row && active.column === column];
              return (
                <div
                  key={column}
                  role="gridcell"
                  id={isActive ? id : undefined}
                  data-active={isActive || undefined}
                  aria-selected={isSelected(selection, { row, column })}
                  title={typeof cell === 'string' && cell.length > 30 ? cell.slice(0, 1000) : undefined}
                  onMouseDown={(event) => choose({ row, column }, event.shiftKey)}
                  onMouseEnter={(event) => event.buttons === 1 && choose({ row, column }, true)}
                  {...place}
                >
                  {!(isRaw && cell === null) && <NearText cell={cell} other={rowAt(row)?.[beside]} ours={ours} />}
                </div>
              );
            })}
          </div>
        ))}
      </div>
    </div>
  );
}

/** Any number of rows and fields, of which only those in sight are fetched and drawn. Fills its flex parent. */
export function DataGrid(props: Props) {
  const { data, problem, job, retry } = useQuery('page', { view: props.view, from: 0, to: PAGE_ROWS });
  const [lefts] = useState(new Map<string, number>());
  if (!data) {
    return (
      <Box p="md" flex={1}>
        {problem && <ProblemNotice problem={problem} action={<Button onClick={retry}>Try again</Button>} />}
        {job && <Waiting job={job} title="Getting the rows" />}
      </Box>
    );
  }
  return (
    <>
      <Rows key={JSON.stringify(props.view)} {...props} page={data} lefts={lefts} />
      {props.footer && (
        <Text size="xs" c="dimmed" px={12} py={5} role="status" style={{ borderTop: '1px solid var(--line)' }}>
          {props.footer(data.length)}
        </Text>
      )}
    </>
  );
}
