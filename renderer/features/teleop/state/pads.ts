// Which of the connected devices is read, and its rumble.
import { chosenAmong } from '#shared/control/teleop/pad-layout.ts';
import { engine } from '../../../sdk/engine.ts';
import { attempt } from '../../../sdk/studio.ts';

const RUMBLES = {
  stop: { duration: 400, strongMagnitude: 1, weakMagnitude: 0.5 },
  clamp: { duration: 80, strongMagnitude: 0, weakMagnitude: 0.6 },
};

let chosen: string | undefined;
attempt(engine.chosenPad().then((kept) => (chosen ??= kept)));

export function choosePad(name: string): void {
  chosen = name;
  attempt(engine.keepChosenPad(name));
}

/** Browser mode may be served where the Gamepad API is withheld. */
export const connectedPads = (): Gamepad[] =>
  'getGamepads' in navigator ? navigator.getGamepads().flatMap((pad) => (pad?.connected ? [pad] : [])) : [];

export const currentPad = () => chosenAmong(connectedPads(), chosen);

/** Many pads have none, whatever the type says. */
export const actuatorOf = (pad: Partial<Gamepad> | undefined) => pad?.vibrationActuator ?? undefined;

export function rumble(kind: keyof typeof RUMBLES): void {
  // A pad that cannot play it has nothing to report: the screen says the same.
  actuatorOf(currentPad())
    ?.playEffect('dual-rumble', RUMBLES[kind])
    .catch(() => undefined);
}
