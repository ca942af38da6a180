import { useRef, type KeyboardEvent, type PointerEvent, type WheelEvent } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { goTo } from '../../sdk/cursor.ts';
import { infoOf, patchSource, sourceState } from '../../sdk/source.ts';
import { LANE_KEYS } from './lane-keys.ts';
import { isAtEnd, spanOf, zoomed } from '../../sdk/time-scale.ts';

const ZOOM_PER_WHEEL_PX = 0.003;

/** Dragging scrubs, and with Shift chooses a range. The wheel zooms, and sideways pans. `box` is where the view is drawn. */
export function useLaneGestures(
  id: SourceId,
  view: TimeRange,
  whole: TimeRange,
  box: () => DOMRect | undefined,
) {
  const drag = useRef<{ rangeFromNs?: number }>(undefined);
  const timeAt = (clientX: number) => {
    const { left = 0, width = 1 } = box() ?? {};
    return view.fromNs + (spanOf(view) * (clientX - left)) / width;
  };
  const heldTimeAt = (clientX: number) => {
    const { fromNs = 0, toNs = 0 } = sourceState(id).extent ?? {};
    return Math.round(Math.max(fromNs, view.fromNs, Math.min(toNs, view.toNs, timeAt(clientX))));
  };
  const onPointerMove = ({ clientX }: PointerEvent) => {
    if (!drag.current) return;
    const [timeNs, { rangeFromNs }] = [heldTimeAt(clientX), drag.current];
    if (rangeFromNs === undefined) goTo(id, { timeNs });
    else if (timeNs !== rangeFromNs)
      patchSource(id, {
        range: { fromNs: Math.min(timeNs, rangeFromNs), toNs: Math.max(timeNs, rangeFromNs) },
      });
  };

  return {
    onPointerDown(event: PointerEvent<HTMLElement>) {
      const target = event.target as Element;
      const isOnOwnAxis =
        event.currentTarget.contains(target) &&
        target.closest('.lane-body') &&
        !target.closest('[data-aligned="false"]');
      if (event.button !== 0 || !isOnOwnAxis || (target.closest('button') && !event.shiftKey)) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      drag.current = { rangeFromNs: event.shiftKey ? heldTimeAt(event.clientX) : undefined };
      onPointerMove(event);
    },
    onPointerMove,
    onLostPointerCapture: () => (drag.current = undefined),
    onWheel({ clientX, deltaX, deltaY, shiftKey }: WheelEvent) {
      if (clientX < (box()?.left ?? 0)) return;
      const isSideways = shiftKey || Math.abs(deltaX) > Math.abs(deltaY);
      const panNs = isSideways ? timeAt(clientX + (deltaX || deltaY)) - timeAt(clientX) : 0;
      const factor = isSideways ? 1 : Math.exp(deltaY * ZOOM_PER_WHEEL_PX);
      const { view: shown = whole, cursor, extent } = sourceState(id);
      // The present stays in view, so that the lanes go on following it.
      const isFollowing = cursor === 'live' && !infoOf(id)?.file && extent && isAtEnd(shown, extent);
      const aboutNs = isFollowing ? shown.toNs : timeAt(clientX);
      patchSource(id, { view: zoomed(shown, whole, aboutNs, factor, panNs) });
    },
    onKeyDown(event: KeyboardEvent) {
      const isPlain =
        !event.ctrlKey &&
        !event.metaKey &&
        !(event.target as Element).closest('input, header, [role="dialog"], .lane-label');
      const binding = isPlain && LANE_KEYS.find(({ keys }) => keys.includes(event.key));
      if (!binding) return;
      event.preventDefault();
      binding.run(id, event.key);
    },
  };
}
