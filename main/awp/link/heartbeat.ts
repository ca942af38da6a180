import { clockSample, type ClockSample } from '#shared/awp/clock-offset.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { sleep, type Clock } from '../../system/timing.ts';
import type { ControlConnection } from './control-connection.ts';

/** Within the 5 s that AWP-SES-012 asks of a connection with no session. */
const IDLE_PERIOD_MS = 4000;
/** Often enough for a current round-trip time, whatever the world allows. */
const LONGEST_PERIOD_MS = 1000;
/** Four clock samples are due in the first second (AWP-CLK-008). */
const FIRST_PINGS = 4;
const FIRST_PERIOD_MS = 50;
const SILENT_INTERVALS = 3;
const PONG_TIMEOUT_MS = 60_000;

interface HeartbeatOptions {
  intervalMs: number;
  /** The world's watchdog, if it covers this session. */
  watchdogMs: number | undefined;
  lastStatusSeq: () => number;
  onSample: (sample: ClockSample) => void;
}

/** A ping that fails needs no handling: what decides is whether the world falls silent. */
const ignore = () => undefined;

/** Keeps a connection with no session from being closed as idle. Its pongs are on no session's clock. */
export async function pingWhileIdle(connection: ControlConnection, clock: Clock, signal: AbortSignal) {
  while ((await sleep(clock, IDLE_PERIOD_MS, signal)) && connection.socket.isOpen()) {
    connection.request('ping', { origin_ns: clock.nowNs() }, PONG_TIMEOUT_MS).catch(ignore);
  }
}

/** Pings for as long as the connection lives, and cuts it if the world falls silent (AWP-SAF-001, -002). */
export function keepAlive(connection: ControlConnection, clock: Clock, options: HeartbeatOptions): void {
  void ping(connection, clock, options);
  void cutWhenSilent(connection, clock, SILENT_INTERVALS * options.intervalMs);
}

async function ping(connection: ControlConnection, clock: Clock, options: HeartbeatOptions) {
  const { intervalMs, watchdogMs = Infinity, lastStatusSeq, onSample } = options;
  // Each leaves room for a late timer: the limits are one interval and half a watchdog (AWP-SAF-005).
  const periodMs = Math.min(0.8 * intervalMs, watchdogMs / 3, LONGEST_PERIOD_MS);
  for (let sent = 1; ; sent++) {
    const origin_ns = clock.nowNs();
    connection
      .request('ping', { origin_ns, last_status_seq: lastStatusSeq() }, PONG_TIMEOUT_MS)
      .then((pong) => onSample(clockSample({ ...pong, origin_ns }, connection.lastHeardNs)), ignore);
    const delayMs = sent < FIRST_PINGS ? Math.min(FIRST_PERIOD_MS, periodMs) : periodMs;
    if (!(await sleep(clock, delayMs, connection.socket.signal))) return;
  }
}

async function cutWhenSilent(connection: ControlConnection, clock: Clock, limitMs: number) {
  const leftMs = () => limitMs - (clock.nowNs() - connection.lastHeardNs) / NS_PER_MS;
  // Timers may stand still while the machine sleeps, so none is set for long.
  while (await sleep(clock, Math.min(leftMs(), LONGEST_PERIOD_MS), connection.socket.signal)) {
    // After a stall of this process, timers run before waiting messages are read; let those come first.
    if (leftMs() <= 0 && (await sleep(clock, 1, connection.socket.signal)) && leftMs() <= 0) {
      connection.socket.cut(`The world was silent for ${limitMs} ms (AWP-SAF-002)`);
      return;
    }
  }
}
