// Arming from this window, and everything in the window that disarms.
import { use, useEffect, useEffectEvent, useState } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import type { InputSample } from '#shared/control/teleop/input-sample.ts';
import type { DisarmCause, TeleopStatus } from '#shared/control/teleop/status.ts';
import { padName } from '#shared/control/teleop/pad-layout.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { Mapping } from '#shared/control/teleop/mapping.ts';
import { needsOf } from '#shared/control/teleop/review.ts';
import { SCREENSHOT } from '#shared/screen/profile.ts';
import { useDrivingView } from '../../../sdk/driving-view.ts';
import { answerSamples, engine } from '../../../sdk/engine.ts';
import { drawnOn } from '../../../sdk/frames.ts';
import { PanelVisibleContext } from '../../../sdk/panel.ts';
import { isTyping } from '../../../sdk/shortcuts.ts';
import { infoOf, sourceState, useSourceInfo, useSources } from '../../../sdk/source.ts';
import { attempt, useStudio } from '../../../sdk/studio.ts';
import { isMouseLocked, useMouseLook } from './mouse-look.ts';
import { connectedPads, currentPad, rumble } from './pads.ts';
import { rumbleFor } from './rumble.ts';
import { describePad, isShortcut, readInput } from './teleop-input.ts';

const READINGS_MS = 100;
const PADS_MS = 250;
const INPUT_SHOWN_MS = 50;

/** What this window last armed. The engine may have disarmed it since. */
let armed:
  | { id: SourceId; viewChannel: string; sessionId: string | undefined; isScreen?: boolean }
  | undefined;

/** Of this window's last arming by a mapping. */
let lastDrive: { loopKeys: string[]; endRumble: () => void } | undefined;

export function disarm(id: SourceId, cause: DisarmCause = 'operator'): void {
  if (armed?.id === id) {
    armed = undefined;
    if (cause !== 'operator' && infoOf(id)?.control?.teleop.phase === 'armed') rumble('stop');
    lastDrive?.endRumble();
    if (isMouseLocked()) document.exitPointerLock();
  }
  attempt(engine.disarm(id, cause));
}

const disarmOwn = (cause: DisarmCause) => armed && disarm(armed.id, cause);

/** For when the controls are about to mean something else. The pad then cannot arm or reset until Arm is pressed. */
export const stopListening = () => disarmOwn('operator');

export async function arm(id: SourceId, mapping: Mapping): Promise<void> {
  const session = sourceState(id).moment?.session;
  const missing = needsOf(mapping).channels.filter(
    (name) => !session?.channels.some(({ channel }) => channel === name),
  );
  lastDrive?.endRumble();
  lastDrive = { loopKeys: Object.values(mapping.episodes).flat(), endRumble: rumbleFor(id) };
  if (missing.length > 0)
    await engine.subscribe(
      id,
      missing.map((channel) => ({ channel })),
    );
  armed = liveView(id, mapping.viewChannel);
  await engine.arm(id, mapping);
}

export async function armScreen(id: SourceId, embodiment: string): Promise<void> {
  armed = { ...liveView(id, SCREENSHOT), isScreen: true };
  await engine.armScreen(id, embodiment);
}

/** Another window of the same studio may have armed it. */
export function useIsArmedHere(): boolean {
  const { id, control } = useSourceInfo();
  return control?.teleop.phase === 'armed' && armed?.id === id;
}

/** Makes the calling panel the driving view, while it is on screen and has a channel. */
export function useAsDrivingView(channel: string | undefined): void {
  const { id } = useSourceInfo();
  const isShown = use(PanelVisibleContext) && channel !== undefined;
  useEffect(() => {
    if (!isShown) return undefined;
    useDrivingView.setState({ shownFor: id });
    return () => useDrivingView.setState({ shownFor: undefined });
  }, [id, isShown, channel]);

  // The picture gets the room of the timeline's lanes, and the window is spared drawing them.
  useEffect(() => {
    if (!isShown || !useStudio.getState().areLanesOpen) return undefined;
    useStudio.setState({ areLanesOpen: false });
    return () => useStudio.setState({ areLanesOpen: true });
  }, [isShown]);
}

export function noteUndecodable(): () => void {
  useDrivingView.setState({ isUndecodable: true });
  return () => useDrivingView.setState({ isUndecodable: false });
}

/** Throws unless the view is on screen, live and decoded. */
function liveView(id: SourceId, viewChannel: string) {
  const session = sourceState(id).moment?.session;
  if (
    !isDrivingViewLive(id) ||
    useDrivingView.getState().isUndecodable ||
    !drawnOn(id, viewChannel, session?.id)
  )
    throw new ProblemError({
      kind: 'invalid-input',
      title: 'The driving view shows nothing yet',
      advice: `Arm once it shows ${viewChannel}.`,
    });
  return { id, viewChannel, sessionId: session?.id };
}

const isDrivingViewLive = (id: SourceId) =>
  useDrivingView.getState().shownFor === id && sourceState(id).cursor === 'live';

answerSamples((id) => {
  const shown = armed?.id === id ? drawnOn(id, armed.viewChannel, armed.sessionId) : undefined;
  if (!shown) throw new Error('This window is not driving there');
  return readInput(shown.ts_mono_ns);
});

// Another source or workspace takes the driving view off the screen.
for (const store of [useSources, useDrivingView])
  store.subscribe(() => armed && !isDrivingViewLive(armed.id) && disarmOwn('view-left'));
useDrivingView.subscribe(({ isUndecodable }) => isUndecodable && disarmOwn('undecodable-view'));
addEventListener('blur', () => disarmOwn('focus-lost'));
document.addEventListener('visibilitychange', () => document.hidden && disarmOwn('focus-lost'));

// The Esc that ends a pointer lock never reaches the page.
useMouseLook.subscribe(({ isLocked }) => !isLocked && disarmOwn('operator'));
useStudio.subscribe(() => {
  const teleop = armed && infoOf(armed.id)?.control?.teleop;
  const isListening = teleop !== undefined && (teleop.phase !== 'disarmed' || teleop.isStandingBy === true);
  if (!isListening && isMouseLocked()) document.exitPointerLock();
});

/** Another window of the same studio may be the one that drives. */
function disarmEverywhere(): void {
  disarmOwn('operator');
  for (const { id, control } of useStudio.getState().engine?.sources ?? [])
    if (control && (control.teleop.phase !== 'disarmed' || control.teleop.isStandingBy)) disarm(id);
}

/** A key that went down while armed stays claimed until it is let go, also past a stop. */
const claimed = new Set<string>();

/** While armed, keys drive and do nothing else: Space must not press the button that has the focus. */
function claimKey(event: KeyboardEvent): void {
  const { code, type, repeat } = event;
  const { phase = 'disarmed', isStandingBy } = (armed && infoOf(armed.id)?.control?.teleop) ?? {};
  const isLoopKey = isStandingBy === true && lastDrive?.loopKeys.includes(code) === true;
  const isArmed = phase !== 'disarmed' || isLoopKey || isMouseLocked();
  if (code === 'Escape' && type === 'keydown') disarmEverywhere();
  const drives =
    isArmed &&
    !armed?.isScreen &&
    !isTyping(event) &&
    !isShortcut(event) &&
    !/^(Escape|Tab|Enter|F\d+)$/.test(code);
  const isClaimed = drives || (claimed.has(code) && (repeat || type === 'keyup'));
  if (isClaimed && type === 'keydown') claimed.add(code);
  else claimed.delete(code);
  if (!isClaimed) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener('keydown', claimKey, true);
addEventListener('keyup', claimKey, true);

/** Asks at an interval, one question at a time, while the panel is on screen. It renders only for a change. */
function usePolled<Value>(read: () => Promise<Value> | Value, intervalMs: number, isOn = true) {
  const [value, setValue] = useState<Value>();
  const isAsked = use(PanelVisibleContext) && isOn;
  const onRead = useEffectEvent(read);
  useEffect(() => {
    if (!isAsked) return undefined;
    let isCurrent = true;
    let known: string | undefined;
    const poll = async () => {
      const next = await onRead();
      if (!isCurrent) return;
      const text = JSON.stringify([next]);
      if (text !== known) setValue(next);
      known = text;
      setTimeout(() => isCurrent && attempt(poll()), intervalMs);
    };
    attempt(poll());
    return () => {
      isCurrent = false;
    };
  }, [isAsked, intervalMs]);
  return isAsked ? value : undefined;
}

export const useInput = (): InputSample | undefined => usePolled(readInput, INPUT_SHOWN_MS);

/** The connected gamepad, if the browser does not know its layout. */
export const useUnknownPad = () =>
  usePolled(() => {
    const pad = currentPad();
    return pad && pad.mapping !== 'standard'
      ? { name: pad.id, isCalibrated: !readInput().isPadUncalibrated }
      : undefined;
  }, READINGS_MS);

export const usePadDescription = () => usePolled(describePad, PADS_MS);

/** The connected devices, and the one that is read. */
export const usePads = () =>
  usePolled(() => {
    const current = currentPad();
    const all = connectedPads().map((pad) => ({ value: padName(pad), label: pad.id }));
    return { all, current: current && padName(current) };
  }, PADS_MS);

function useOfDrive<Value>(pick: (drive: TeleopStatus['drive']) => Value) {
  const { id, control } = useSourceInfo();
  const read = () => engine.driveReadings(id).then(pick, () => undefined); // The world was closed meanwhile.
  return usePolled(read, READINGS_MS, control?.teleop.phase === 'armed');
}

export const useDriveReadings = () => useOfDrive((drive) => drive);

export const useIsDeadmanHeld = () => useOfDrive((drive) => drive?.isDeadmanHeld) === true;
