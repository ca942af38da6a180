import { useVirtualizer } from '@tanstack/react-virtual';
import { clsx } from 'clsx';
import { useEffect, useRef, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react';

export const ROW_HEIGHT = 22;

interface VirtualListProps extends Omit<ComponentProps<'div'>, 'children' | 'onKeyDown'> {
  label: string;
  count: number;
  /** A row is one `.list-row`. */
  children: (index: number) => ReactNode;
  /** The row that the keyboard is on. The arrow, page, Home and End keys move it. */
  activeIndex?: number;
  onActiveIndex?: (index: number) => void;
  /** Any other key, pressed on the list itself. */
  onKey?: (key: string) => void;
  /** Keeps the end in view as rows are added. */
  followsEnd?: boolean;
  /** Called when the user scrolls to the end or away from it. */
  onFollowsEnd?: (followsEnd: boolean) => void;
  onRange?: (start: number, end: number) => void;
  /** The row that is at the top to begin with. */
  firstIndex?: number;
}

/** A list of any length, of which only the rows in view exist. */
export function VirtualList({
  label,
  count,
  children,
  activeIndex,
  onActiveIndex,
  onKey,
  followsEnd,
  onFollowsEnd,
  onRange,
  firstIndex = 0,
  className,
  ...props
}: VirtualListProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  // oxlint-disable-next-line react/incompatible-library -- nothing that it returns is memoized here
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    initialOffset: firstIndex * ROW_HEIGHT,
  });
  const rows = virtualizer.getVirtualItems();
  const [start = 0, end = 0] = [rows[0]?.index, rows.at(-1)?.index];
  const height = virtualizer.scrollRect?.height ?? 0;

  useEffect(() => onRange?.(start, end + 1), [onRange, start, end]);
  useEffect(() => {
    if (followsEnd) scroller.current?.scrollTo({ top: count * ROW_HEIGHT });
  }, [followsEnd, count, height]);
  useEffect(() => {
    if (activeIndex !== undefined && activeIndex >= 0) virtualizer.scrollToIndex(activeIndex);
  }, [virtualizer, activeIndex]);

  const onScroll = ({
    currentTarget: { scrollTop, scrollHeight, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }) => {
    if (scrollHeight - scrollTop - clientHeight < 2) onFollowsEnd?.(true);
    else if (scrollTop < lastTop.current) onFollowsEnd?.(false);
    lastTop.current = scrollTop;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey) return;
    const page = Math.floor(height / ROW_HEIGHT);
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: count,
      Home: -count,
    };
    const move = moves[event.key];
    if (move === undefined || !onActiveIndex) return onKey?.(event.key);
    event.preventDefault();
    onActiveIndex(Math.max(0, Math.min(count - 1, (activeIndex ?? start - 1) + move)));
  };

  return (
    <div
      ref={scroller}
      className={clsx('virtual fill', className)}
      tabIndex={0}
      role="group"
      aria-label={label}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
      {...props}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ index, start: top }) => (
          <div key={index} style={{ top }} data-active={index === activeIndex}>
            {children(index)}
          </div>
        ))}
      </div>
    </div>
  );
}
