import { useWindowEvent } from '@mantine/hooks';
import { useEffect, useEffectEvent, useState } from 'react';
import { addFiles } from '../home/arrivals';

type Receiver = (files: File[], target: Element) => void;

/** The screen or dialog on top gets the files. With none, they become datasets. */
const receivers: Receiver[] = [];

export function useDroppedFiles(receive: Receiver): void {
  const latest = useEffectEvent(receive);
  useEffect(() => {
    const receiver: Receiver = (files, target) => latest(files, target);
    receivers.push(receiver);
    return () => void receivers.splice(receivers.indexOf(receiver), 1);
  }, []);
}

/** Makes the whole window take dropped files, and cells pasted from a spreadsheet. */
export function Dropping() {
  const [depth, setDepth] = useState(0);
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes('Files');
  useWindowEvent('dragenter', (event) => hasFiles(event) && setDepth((n) => n + 1));
  useWindowEvent('dragleave', (event) => hasFiles(event) && setDepth((n) => Math.max(0, n - 1)));
  useWindowEvent('dragover', (event) => hasFiles(event) && event.preventDefault());
  useWindowEvent('drop', (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    setDepth(0);
    if (files.length === 0) return;
    event.preventDefault();
    (receivers.at(-1) ?? ((dropped) => addFiles(dropped)))(files, event.target as Element);
  });
  useWindowEvent('paste', (event) => {
    const { clipboardData, target } = event as ClipboardEvent;
    const text = clipboardData?.getData('text/plain') ?? '';
    if ((target as Element).closest?.('input, textarea, [contenteditable], [role=dialog]') || !/[\t\n]./s.test(text))
      return;
    addFiles([new File([text], 'Pasted cells.txt')], { separator: '\t' });
  });
  return depth > 0 ? <div className="dropping" /> : null;
}
