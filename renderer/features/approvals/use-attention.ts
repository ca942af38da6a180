import { useEffect, useEffectEvent, useRef } from 'react';
import type { ApprovalsState } from '#shared/api/approver.ts';
import { desktop } from '../../sdk/carrier.ts';
import { notify } from '../../sdk/notify.ts';

const TITLE = 'AWP Studio';

function chime(): void {
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 880 });
  const fade = new GainNode(audio, { gain: 0.2 });
  fade.gain.exponentialRampToValueAtTime(0.001, 0.5);
  tone.connect(fade).connect(audio.destination);
  tone.onended = () => void audio.close();
  tone.start();
  tone.stop(0.5);
}

/** A browser lets go of the lock whenever the page is hidden. */
function holdBrowserAwake(): () => void {
  let lock: Promise<WakeLockSentinel | undefined> | undefined;
  const take = () => {
    if (!document.hidden) lock = navigator.wakeLock.request().catch(() => undefined);
  };
  take();
  document.addEventListener('visibilitychange', take);
  return () => {
    document.removeEventListener('visibilitychange', take);
    void lock?.then((held) => held?.release());
  };
}

/** Notifications, the badge, the sound, and no sleep while on duty. */
export function useAttention({ worlds, cards, alerts, hasSound }: ApprovalsState): void {
  const isOnDuty = worlds.some(({ isDemo }) => !isDemo);
  const waiting = cards.length;
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) ${TITLE}` : TITLE;
    desktop?.showApprovals({ isOnDuty, waiting });
  }, [isOnDuty, waiting]);
  useEffect(() => (isOnDuty && !desktop ? holdBrowserAwake() : undefined), [isOnDuty]);

  const newest = alerts.at(-1)?.number ?? 0;
  const raised = useRef(newest);
  const raise = useEffectEvent(() => {
    const fresh = alerts.filter(({ number }) => number > raised.current);
    raised.current = newest;
    for (const { title, body } of fresh) notify(title, body, true);
    if (hasSound && fresh.length > 0) chime();
  });
  useEffect(() => raise(), [newest]);
}
