// Which of the connected devices is read, and its rumble.
import { create } from 'zustand';
import { padName } from '#shared/control/teleop/pad-layout.ts';

/** As a choice of device: none is read. */
export const NO_PAD = 'none';

const RUMBLES = {
  stop: { duration: 400, strongMagnitude: 1, weakMagnitude: 0.5 },
  clamp: { duration: 80, strongMagnitude: 0, weakMagnitude: 0.6 },
};

export const usePadChoice = create<{ chosen?: string }>(() => ({}));

/** Browser mode may be served where the Gamepad API is withheld. */
export const connectedPads = (): Gamepad[] =>
  'getGamepads' in navigator ? navigator.getGamepads().flatMap((pad) => (pad?.connected ? [pad] : [])) : [];

/** The chosen one, or else the first. */
export function currentPad(): Gamepad | undefined {
  const { chosen } = usePadChoice.getState();
  const pads = chosen === NO_PAD ? [] : connectedPads();
  return pads.find((pad) => padName(pad) === chosen) ?? pads[0];
}

/** Many pads have none, whatever the type says. */
export const actuatorOf = (pad: Partial<Gamepad> | undefined) => pad?.vibrationActuator ?? undefined;

export function rumble(kind: keyof typeof RUMBLES): void {
  // A pad that cannot play it has nothing to report: the screen says the same.
  actuatorOf(currentPad())
    ?.playEffect('dual-rumble', RUMBLES[kind])
    .catch(() => undefined);
}
