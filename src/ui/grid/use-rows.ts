import { useEffect, useRef, useState } from 'react';
import type { Page } from '../../core/api/backend';
import type { View } from '../../core/api/views';
import { tell } from '../backend/act';
import { call } from '../backend/client';

export const PAGE_ROWS = 100;

/** A view's rows from `from` to `to`, fetched a page at a time. Only pages in sight are kept. */
export function useRows(
  view: View,
  first: Page,
  from: number,
  to: number,
): (row: number) => Page['rows'][number] | undefined {
  const [pages, setPages] = useState(new Map<number, Page['rows']>());
  const fetching = useRef(false);
  const wanted = Array.from(
    { length: Math.floor(to / PAGE_ROWS) - Math.floor(from / PAGE_ROWS) + 1 },
    (_, at) => Math.floor(from / PAGE_ROWS) + at,
  );
  const next = wanted.find((page) => page > 0 && !pages.has(page));

  // One request at a time, so that dragging the scroll bar does not queue every page on the way.
  useEffect(() => {
    if (next === undefined || fetching.current) return;
    fetching.current = true;
    call('page', { view, from: next * PAGE_ROWS, to: (next + 1) * PAGE_ROWS }).then(({ rows }) => {
      fetching.current = false;
      setPages((before) => new Map([...[...before].filter(([page]) => Math.abs(page - next) < 4), [next, rows]]));
    }, tell);
  });

  return (row) => (row < PAGE_ROWS ? first.rows : pages.get(Math.floor(row / PAGE_ROWS)))?.[row % PAGE_ROWS];
}
