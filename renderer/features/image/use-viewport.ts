import { useState, type KeyboardEvent, type PointerEvent, type WheelEvent } from 'react';
import { clamp } from '#shared/base/clamp.ts';

interface Size {
  width: number;
  height: number;
}

/** `zoom` is relative to the image fitted whole; `x` and `y` are the point of the image at the centre, from 0 to 1. */
const FITTED = { zoom: 1, x: 0.5, y: 0.5 };
const MAX_PIXEL_PX = 96;
const KEY_PAN_PX = 40;

/** Zoom and pan of an image within a box, by pointer and by keyboard. */
export function useViewport(box: Size, image: Size) {
  const [view, setView] = useState(FITTED);
  // Until the first frame, the image has no size.
  const fit = (image.width && Math.min(box.width / image.width, box.height / image.height)) || 1;
  const scale = fit * view.zoom;
  const [width, height] = [image.width * scale, image.height * scale];
  const [left, top] = [box.width / 2 - view.x * width, box.height / 2 - view.y * height];

  const panBy = (dx: number, dy: number) => {
    if (view.zoom > 1)
      setView({ ...view, x: clamp(view.x - dx / width, 0, 1), y: clamp(view.y - dy / height, 0, 1) });
  };
  /** Keeps the point that is `dx`, `dy` from the centre where it is. */
  const zoomBy = (factor: number, dx = 0, dy = 0) => {
    const zoom = clamp(view.zoom * factor, 1, Math.max(1, MAX_PIXEL_PX / fit));
    const shift = 1 - view.zoom / zoom;
    setView(
      zoom === 1
        ? FITTED
        : {
            zoom,
            x: clamp(view.x + (dx / width) * shift, 0, 1),
            y: clamp(view.y + (dy / height) * shift, 0, 1),
          },
    );
  };
  const reset = () => setView(FITTED);
  const offsetOf = ({ clientX, clientY, currentTarget }: PointerEvent | WheelEvent) => {
    const bounds = currentTarget.getBoundingClientRect();
    return [clientX - bounds.left, clientY - bounds.top] as const;
  };
  const keys: Record<string, () => void> = {
    '+': () => zoomBy(1.5),
    '=': () => zoomBy(1.5),
    '-': () => zoomBy(1 / 1.5),
    '0': reset,
    ArrowLeft: () => panBy(KEY_PAN_PX, 0),
    ArrowRight: () => panBy(-KEY_PAN_PX, 0),
    ArrowUp: () => panBy(0, KEY_PAN_PX),
    ArrowDown: () => panBy(0, -KEY_PAN_PX),
  };

  return {
    scale,
    isFitted: view.zoom === 1,
    reset,
    zoomBy,
    placement: { left, top, width, height },
    /** Pans while a button is down. Returns the pixel under the pointer, if there is one. */
    track(event: PointerEvent) {
      if (event.buttons === 1) panBy(event.movementX, event.movementY);
      const [x, y] = offsetOf(event);
      const pixel = { column: Math.floor((x - left) / scale), row: Math.floor((y - top) / scale) };
      return pixel.column >= 0 && pixel.column < image.width && pixel.row >= 0 && pixel.row < image.height
        ? pixel
        : undefined;
    },
    handlers: {
      onDoubleClick: reset,
      onPointerDown: (event: PointerEvent) => event.currentTarget.setPointerCapture(event.pointerId),
      onKeyDown: (event: KeyboardEvent) => event.ctrlKey || event.metaKey || keys[event.key]?.(),
      onWheel(event: WheelEvent) {
        const [x, y] = offsetOf(event);
        zoomBy(2 ** (-event.deltaY / 300), x - box.width / 2, y - box.height / 2);
      },
    },
  };
}
