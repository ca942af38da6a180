import { useEffect, useRef, type KeyboardEvent, type MouseEvent, type WheelEvent } from 'react';
import type { ScreenInput } from '#shared/screen/input.ts';
import type { Point } from '#shared/screen/tree.ts';

/** A click waits this long for a second one, since a double click is one action. */
const DOUBLE_CLICK_MS = 220;
const REST_MS = 300;
const BUTTONS = ['left', 'middle', 'right'];
const MODIFIERS = ['Control', 'Alt', 'Meta', 'Shift'] as const;
const NOT_KEYS = [...MODIFIERS, 'AltGraph', 'CapsLock', 'Dead', 'Process', 'Unidentified', 'Escape'];
/** The pixels in each unit of `deltaMode`: a pixel, a line, a page. */
const WHEEL_PX = [1, 40, 600];

/** Nothing for a key that makes text, or that stays with the studio. */
function chordOf(event: KeyboardEvent): string[] | undefined {
  const { key, ctrlKey, metaKey, altKey, nativeEvent } = event;
  const isPaste = (ctrlKey || metaKey) && key.toLowerCase() === 'v';
  if (NOT_KEYS.includes(key) || isPaste || nativeEvent.defaultPrevented || nativeEvent.isComposing)
    return undefined;
  // AltGr arrives as Control and Alt on Windows, and Option makes characters on macOS.
  const isComposed = event.getModifierState('AltGraph') || (altKey && navigator.userAgent.includes('Mac'));
  if (/^.$/u.test(key) && (isComposed || !(ctrlKey || metaKey || altKey))) return undefined;
  return [...MODIFIERS.filter((name) => event.getModifierState(name)), key];
}

interface ScreenSurfaceProps {
  pointOf: (event: MouseEvent) => Point;
  sendsMoves: boolean;
  shownNs: number;
  send: (input: ScreenInput) => void;
}

/** Turns the pointer and the keys over an armed picture into the profile's actions. With Alt, the pointer pans. */
export function ScreenSurface({ pointOf, sendsMoves, shownNs, send }: ScreenSurfaceProps) {
  const surface = useRef<HTMLTextAreaElement>(null);
  const held = useRef<{ input: ScreenInput; timer: number }>(undefined);
  const release = () => {
    const input = held.current?.input;
    clearTimeout(held.current?.timer);
    held.current = undefined;
    return input;
  };
  useEffect(() => {
    surface.current?.focus({ preventScroll: true });
    return () => void release();
  }, []);

  const flush = () => {
    const input = release();
    if (input) send(input);
  };
  const act = (name: string, params: ScreenInput['params'], afterMs = 0) => {
    if (held.current?.input.type === 'pointer_move') release();
    flush();
    const input = { type: name, params, shownNs };
    if (afterMs > 0) held.current = { input, timer: setTimeout(flush, afterMs) };
    else send(input);
  };
  const placeOf = (event: MouseEvent) => {
    const { x, y } = pointOf(event);
    return { x_px: x, y_px: y };
  };

  const click = (event: MouseEvent) => {
    const button = BUTTONS[event.button];
    if (!button || event.altKey) return;
    const first = held.current?.input.type === 'pointer_click' && event.detail > 1 ? release() : undefined;
    const params = first
      ? { ...first.params, clicks: Math.min(3, Number(first.params.clicks ?? 1) + 1) }
      : { ...placeOf(event), ...(button !== 'left' && { button }) };
    act('pointer_click', params, DOUBLE_CLICK_MS);
  };
  const scroll = (event: WheelEvent) => {
    if (event.ctrlKey || event.metaKey) return;
    event.stopPropagation();
    const inPixels = (delta: number) => Math.round(delta * (WHEEL_PX[event.deltaMode] ?? 1));
    const [dx_px, dy_px] = [inPixels(event.deltaX), inPixels(event.deltaY)];
    if (dx_px !== 0 || dy_px !== 0) act('scroll', { ...placeOf(event), dx_px, dy_px });
  };
  const press = (event: KeyboardEvent) => {
    event.stopPropagation();
    const keys = chordOf(event);
    if (!keys) return;
    event.preventDefault();
    act('key_input', { keys });
  };
  const type = (field: HTMLTextAreaElement) => {
    if (field.value !== '') act('key_input', { text: field.value });
    field.value = '';
  };
  // An invisible field, so that accents, input methods and pasting all arrive as text.
  return (
    <textarea
      ref={surface}
      className="screen-surface"
      aria-label="The world’s screen. It takes your clicks and keys until you press Esc."
      spellCheck={false}
      autoComplete="off"
      onPointerDown={(event) => event.altKey || event.stopPropagation()}
      onPointerMove={(event) => {
        if (event.altKey) return;
        event.stopPropagation();
        if (sendsMoves && held.current?.input.type !== 'pointer_click')
          act('pointer_move', placeOf(event), REST_MS);
      }}
      onPointerLeave={() => held.current?.input.type === 'pointer_move' && release()}
      onMouseDown={click}
      onDoubleClick={(event) => event.stopPropagation()}
      onContextMenu={(event) => event.preventDefault()}
      onWheel={scroll}
      onKeyDown={press}
      onBlur={() => (document.hasFocus() ? flush() : release())}
      onInput={({ currentTarget, nativeEvent }) => nativeEvent.isComposing || type(currentTarget)}
      onCompositionEnd={({ currentTarget }) => type(currentTarget)}
    />
  );
}
