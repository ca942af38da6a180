// Sends a script's setpoints. Nothing here outlives its step, so whatever ends the step also ends the stream.
import { findActionType } from '#shared/awp/manifest.ts';
import { isRunning, isTerminal } from '#shared/awp/tables/lifecycle.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { declined } from '#shared/base/problem.ts';
import type { StepOf } from '#shared/control/script/format.ts';
import { sleep, systemClock } from '../../system/timing.ts';
import type { ScriptedAgent } from './scripted-agent.ts';
import { setpointRate } from '#shared/awp/setpoint-rate.ts';

export interface Stream {
  id: string;
  type: string;
  /** Where its action stands. */
  state: () => string;
  /** On the system clock. It lasts from one step to the next, so that the granted rate holds across them. */
  sentNs: number;
}

const CONNECTION_LOST = () =>
  declined('The connection was lost while setpoints were being sent', {
    detail: 'They are never taken up again, and the action is cancelled.',
  });

/** Resolves with whether it came to its own end, which it has not if the action ended first or `signal` aborted. */
export async function sendSetpoints(
  agent: ScriptedAgent,
  stream: Stream,
  { setpoints, for_ms = Infinity }: StepOf<'setpoints'>,
  isDone: () => boolean,
  signal: AbortSignal,
): Promise<boolean> {
  const controls = (await agent.ready(signal)).controls();
  const { manifest, granted } = controls.terms;
  const { command_channel, watchdog_ms = Infinity } = findActionType(manifest, stream.type) ?? {};
  const grant = granted.channels.find(({ channel }) => channel === command_channel);
  if (!grant) throw declined(`This session was not granted the command channel of ${stream.type}`);
  const { leastGapMs, periodMs } = setpointRate(grant.rate_hz, watchdog_ms);

  // A frame that comes before its action runs is dropped (AWP-CMD-003).
  await agent.until(() => isRunning(stream.state()) || isTerminal(stream.state()), signal);
  const startNs = systemClock.nowNs();
  const msSince = (ns: number) => (systemClock.nowNs() - ns) / NS_PER_MS;
  const dueMs = (at: number) => (at < setpoints.length ? (setpoints[at]?.at_ms ?? 0) : Infinity);
  let [due, sent] = [-1, -1];
  while (!signal.aborted && stream.state() === 'executing') {
    const elapsedMs = msSince(startNs);
    // After a stall only the newest is sent, and none at all once the step's time is over.
    while (dueMs(due + 1) <= elapsedMs) due++;
    if (elapsedMs >= for_ms || isDone()) return true;
    const gapMs = () => (due > sent ? leastGapMs : periodMs);
    if (due >= 0 && msSince(stream.sentNs) >= gapMs()) {
      const payload = Buffer.from(JSON.stringify(setpoints[due]?.value));
      if (agent.link.status.phase !== 'open' || !controls.command(grant.channel, payload))
        throw CONNECTION_LOST();
      [sent, stream.sentNs] = [due, systemClock.nowNs()];
    }
    const untilSendMs = due < 0 ? periodMs : gapMs() - msSince(stream.sentNs);
    await sleep(
      systemClock,
      Math.ceil(Math.min(untilSendMs, Math.min(dueMs(due + 1), for_ms) - msSince(startNs))),
      signal,
    );
  }
  return false;
}
