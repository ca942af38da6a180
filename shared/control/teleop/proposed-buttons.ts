// The studio's own buttons, chosen so that a game keeps its own.
import { SCREEN_DEADMAN } from './input.ts';
import type { Mapping } from './mapping.ts';

type StudioButtons = Pick<Mapping, 'deadman' | 'fast' | 'nextGroup' | 'episodes'>;

/** `gameKeys` are those that the world's `input_chunk` takes. */
export function proposeButtons(gameKeys: unknown[], hasGroups: boolean): StudioButtons {
  const free = (...names: string[]) => names.filter((name) => !gameKeys.includes(name)).slice(0, 1);
  /** Where the game has a use for them all, it loses the last. */
  const needed = (...names: string[]) => [...free(...names), ...names.slice(-1)].slice(0, 1);
  const isSpaceTaken = gameKeys.includes('Space');
  return {
    deadman: [
      ...needed('GamepadLeftBumper', 'GamepadLeftTrigger'),
      ...needed('Space', 'KeyV', 'KeyB', 'KeyX', 'KeyZ', 'Backquote'),
      ...(isSpaceTaken ? free('MouseBack') : []),
      SCREEN_DEADMAN,
    ],
    fast: [...free('GamepadRightBumper', 'GamepadRightTrigger'), ...free('ShiftLeft', 'ShiftRight')],
    nextGroup: hasGroups ? ['GamepadDpadRight', 'KeyG'] : [],
    episodes: {
      reset: [...free('GamepadDpadLeft', 'GamepadLeftStick'), ...free('KeyR', 'Numpad0')],
      start: [...free('GamepadStart'), ...free('Digit1', 'Numpad1')],
      success: [...free('GamepadWest'), ...free('Digit2', 'Numpad2')],
      failure: [...free('GamepadEast'), ...free('Digit3', 'Numpad3')],
      discard: [...free('GamepadSelect'), ...free('Digit4', 'Numpad4')],
      redo: [...free('GamepadDpadDown', 'GamepadRightStick'), ...free('Digit5', 'Numpad5')],
    },
  };
}
