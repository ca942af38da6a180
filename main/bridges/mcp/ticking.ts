import type { TickWait } from '#shared/api/link.ts';
import { declined } from '#shared/base/problem.ts';
import type { AssistantSession } from './assistant-session.ts';

const describeStall = ({ tick, awaitsResult, awaitsChannels }: TickWait) =>
  awaitsResult
    ? `Tick ${tick} was asked for and may yet happen. Another session, or a person, is holding it up.`
    : `Tick ${tick} still lacks its frames on ${awaitsChannels.join(', ')}.`;

/** Ticks one at a time until `isDone` or the signal, so that it can stop between any two. */
export async function advance(
  session: AssistantSession,
  isDone: (advanced: number) => boolean,
  signal: AbortSignal,
): Promise<{ tick: number; advanced: number; notes: string[] }> {
  const { link } = session;
  if (!session.terms.isLockstep) throw declined('A streaming world advances by itself');
  if (link.status.ticking) throw declined('Another call is advancing this world');
  const controls = link.controls();
  const notes: string[] = [];
  const stop = () => {
    const stalled = link.status.ticking?.stalled;
    notes.push(
      stalled ? describeStall(stalled) : 'The time for this call ran out. Call tick again to go on.',
    );
    link.stopTicking();
  };
  signal.addEventListener('abort', stop);
  let advanced = 0;
  try {
    while (!signal.aborted && !isDone(advanced)) {
      const before = controls.tickNow;
      await link.advance({ count: 1 });
      // Only a stop leaves the tick as it was, such as that of a lease that has lapsed.
      if (controls.tickNow === before) break;
      advanced++;
    }
  } finally {
    signal.removeEventListener('abort', stop);
  }
  return { tick: controls.tickNow, advanced, notes };
}
