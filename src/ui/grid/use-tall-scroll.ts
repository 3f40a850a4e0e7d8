import { useEffect, useEffectEvent, useRef, useState } from 'react';

/** Browsers cap an element's height; Firefox at about 17 million pixels. */
const MOST_PIXELS = 6_000_000;

/**
 * Scrolls through `content` pixels, however many. Past the cap, the scroll bar stands for a proportion,
 * while the wheel and `scrollTo` still move by exact pixels.
 */
export function useTallScroll(content: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [viewport, setViewport] = useState(0);
  const [{ top, scrollTop }, setPosition] = useState({ top: 0, scrollTop: 0 });
  const height = Math.min(content, MOST_PIXELS);
  const ratio = content > height ? (content - viewport) / (height - viewport) : 1;

  const scrollTo = (wanted: number) => {
    const element = ref.current as HTMLDivElement;
    const clamped = Math.max(0, Math.min(content - viewport, wanted));
    element.scrollTop = clamped / ratio;
    setPosition({ top: clamped, scrollTop: element.scrollTop });
  };
  const onScroll = () => {
    const now = (ref.current as HTMLDivElement).scrollTop;
    if (now !== scrollTop) setPosition({ top: now * ratio, scrollTop: now });
  };
  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (ratio === 1 || event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) return;
    event.preventDefault();
    scrollTo(top + event.deltaY);
  });

  useEffect(() => {
    const element = ref.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setViewport(element.clientHeight));
    const wheel = (event: WheelEvent) => onWheel(event);
    observer.observe(element);
    element.addEventListener('wheel', wheel, { passive: false });
    return () => {
      observer.disconnect();
      element.removeEventListener('wheel', wheel);
    };
  }, []);

  /** `shift` turns a position in the content into one in the element. */
  return { ref, height, viewport, top, shift: scrollTop - top, scrollTo, onScroll };
}
