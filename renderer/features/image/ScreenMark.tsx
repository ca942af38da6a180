import './screen.css';
import { drawMark, type ScreenMark as Mark } from '#shared/screen/mark.ts';
import type { Size } from '#shared/screen/profile.ts';

/** On a smaller picture a mark is smaller too, or it would hide its target. */
const FULL_SIZE_FROM_PX = 640;

interface ScreenMarkProps {
  mark: Mark;
  viewport: Size;
  /** How wide the picture is shown. */
  widthPx: number;
  /** `later`: this is not the screenshot that the action rested on. `node`: an element of the tree, and no action. */
  look?: 'basis' | 'later' | 'node';
  isFault?: boolean;
  hasLabel?: boolean;
}

/** It fills a box that covers the picture. */
export function ScreenMark({
  mark,
  viewport,
  widthPx,
  look = 'basis',
  isFault,
  hasLabel = true,
}: ScreenMarkProps) {
  const shrink = Math.min(1, Math.sqrt(widthPx / FULL_SIZE_FROM_PX));
  const { path, label, place } = drawMark(mark, viewport, (shrink * viewport.width) / widthPx);
  return (
    <div className="screen-mark" data-look={look} data-fault={isFault}>
      <svg viewBox={`0 0 ${viewport.width} ${viewport.height}`} aria-hidden>
        <path d={path} strokeWidth={4.5 * shrink} />
        <path d={path} strokeWidth={Math.max(1.5, 2 * shrink)} />
      </svg>
      {hasLabel && <span style={place}>{label}</span>}
    </div>
  );
}
