import {
  useCallback,
  useEffect,
  useEffectEvent,
  useRef,
  type KeyboardEvent,
  type PointerEvent,
  type ReactNode,
} from 'react';
import { FlatCanvas, WebGlCanvas } from './Canvases.tsx';
import { useStage } from './stage/use-stage.ts';
import type { Pointer, Tool } from './tools/tool.ts';

const DRAG_PX = 4;
const HIT_PX = 4;
const ZOOM_KEYS: Record<string, number> = { '+': 0.8, '=': 0.8, '-': 1.25 };

/** The canvas, with the pointer and the keys that work on it. `children` are the layers. */
export function Viewport({ tool, isFlat, children }: { tool: Tool; isFlat: boolean; children: ReactNode }) {
  const stage = useStage();
  const Drawing = isFlat ? FlatCanvas : WebGlCanvas;
  const press = useRef<{ x: number; y: number; isDragging: boolean }>(undefined);
  const attach = useCallback((element: HTMLDivElement) => stage.rig.attach(element), [stage]);
  const mountLabels = useCallback((element: HTMLElement | null) => stage.labelSheet.mount(element), [stage]);
  const { takesDrag = false } = tool;
  useEffect(() => stage.rig.takeDrag(takesDrag), [stage, takesDrag]);

  // A pick begins in the form, which then still has the focus.
  const onAnyKey = useEffectEvent(({ key }: globalThis.KeyboardEvent) => key === 'Escape' && tool.cancel());
  useEffect(() => {
    if (!takesDrag) return undefined;
    window.addEventListener('keydown', onAnyKey);
    return () => window.removeEventListener('keydown', onAnyKey);
  }, [takesDrag]);

  const pointerAt = (x: number, y: number, heightPx: number): Pointer => ({
    ray: stage.rig.rayThrough(x, y),
    slack: (HIT_PX * stage.rig.camera.fov * Math.PI) / 180 / heightPx,
    isDragging: press.current?.isDragging ?? false,
  });
  const pointerOf = ({ currentTarget, clientX, clientY }: PointerEvent) => {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    if (press.current && Math.hypot(clientX - press.current.x, clientY - press.current.y) > DRAG_PX)
      press.current.isDragging = true;
    return pointerAt((2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height, height);
  };
  const onPointerDown = (event: PointerEvent) => {
    if (event.button !== 0) return;
    press.current = { x: event.clientX, y: event.clientY, isDragging: false };
    tool.press?.(pointerOf(event));
  };
  const onPointerUp = (event: PointerEvent) => {
    if (press.current) tool.release(pointerOf(event));
    press.current = undefined;
  };
  const onKeyDown = ({ key, ctrlKey, metaKey, currentTarget }: KeyboardEvent) => {
    if (ctrlKey || metaKey) return;
    const zoom = ZOOM_KEYS[key];
    if (zoom) stage.rig.zoom(zoom);
    else if (key === 'Enter') tool.release(pointerAt(0, 0, currentTarget.clientHeight));
    else if (key === 'Escape') tool.cancel();
  };

  return (
    <div
      ref={attach}
      className="scene-viewport"
      data-cursor={tool.cursor}
      role="application"
      aria-label="3D scene"
      aria-description="Arrow keys pan, with Shift they orbit, plus and minus zoom, and Enter clicks the centre."
      tabIndex={0}
      onPointerDown={onPointerDown}
      onPointerMove={(event) => tool.move(pointerOf(event))}
      onPointerUp={onPointerUp}
      onPointerCancel={() => (press.current = undefined)}
      onPointerLeave={() => tool.move(undefined)}
      onKeyDown={onKeyDown}
    >
      <Drawing>{children}</Drawing>
      <div className="scene-labels" ref={mountLabels} />
    </div>
  );
}
