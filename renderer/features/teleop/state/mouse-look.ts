// The mouse as a game's input. It is read only under pointer lock, so no click on the studio reaches a world.
import { create } from 'zustand';
import type { InputSample } from '#shared/control/teleop/input-sample.ts';

/** By `MouseEvent.button`. */
const BUTTONS = ['MouseLeft', 'MouseMiddle', 'MouseRight', 'MouseBack', 'MouseForward'];

const total = { x: 0, y: 0 };
const held = new Set<string>();

export const useMouseLook = create(() => ({ isLocked: false }));

export const isMouseLocked = () => document.pointerLockElement !== null;

export const readMouse = (): { mouse: InputSample['mouse']; buttons: string[] } =>
  isMouseLocked() ? { mouse: { ...total }, buttons: [...held] } : { mouse: undefined, buttons: [] };

document.addEventListener('pointerlockchange', () => {
  held.clear();
  useMouseLook.setState({ isLocked: isMouseLocked() });
});
addEventListener(
  'mousemove',
  ({ movementX, movementY }) => {
    if (!isMouseLocked()) return;
    total.x += movementX;
    total.y += movementY;
  },
  true,
);
// The side buttons would go back and forward in a browser, and the right one opens a menu.
for (const type of ['mousedown', 'mouseup', 'contextmenu'] as const)
  addEventListener(
    type,
    (event) => {
      const name = BUTTONS[event.button];
      if (!isMouseLocked()) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (name && type === 'mousedown') held.add(name);
      if (name && type === 'mouseup') held.delete(name);
    },
    true,
  );
