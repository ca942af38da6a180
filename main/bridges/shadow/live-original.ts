import type { WorldAddress } from '#shared/api/link.ts';
import { defaultChoices } from '#shared/awp/choices.ts';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import type { SessionReady } from '#shared/awp/schemas/session.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { conforms } from '#shared/awp/validation.ts';
import { MIB } from '#shared/base/limits.ts';
import { declined, type Problem } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { Link } from '../../awp/link/link.ts';
import { settleWithin, systemClock } from '../../system/timing.ts';
import { deferred } from '../../system/waiting.ts';
import { eventReader, restamp, toObservation } from './original.ts';
import type { Announcement, Observation, Original, Playback } from './original.ts';
import { RelayBuffer } from './relay-buffer.ts';

/** How far a lockstep agent may fall behind the driver. */
const BACKLOG = { bytes: 256 * MIB, items: 50_000 };
const FIRST_FRAMES_MS = 1000;
/** A lockstep agent that lacks its first frames never asks for a tick, so those are waited for much longer. */
const FIRST_TICK_MS = 15_000;

interface LiveOptions {
  address: WorldAddress;
  token: string | undefined;
  mode: TimeModel | undefined;
  /** Learns the link's credentials, and takes them out of whatever is passed on. */
  redact: (entry: Entry) => Entry;
  /** Called once for a playback that has had to drop what its agent had not taken. */
  onOverflow: () => void;
}

export interface LiveOriginal extends Original {
  /** Resolves if the world is lost. */
  failed: Promise<Problem>;
  close(): Promise<void>;
}

const sizeOf = (item: Observation | Announcement) => (item.kind === 'frame' ? item.frame.payload.length : 0);

/**
 * Watches a live world as an observer, with no embodiment and no admin grant. The link never leaves this function, so
 * nothing that a shadow agent sends has a way to it.
 */
export async function observeWorld({
  address,
  token,
  mode,
  redact,
  onOverflow,
}: LiveOptions): Promise<LiveOriginal> {
  const present = new Map<string, RelayBuffer<Observation>>();
  const readEvent = eventReader();
  const [failed, firstFrames, firstTick] = [deferred<Problem>(), deferred(), deferred()];
  let ready: SessionReady | undefined;
  let isEStopEngaged = false;
  let backlog: { items: (Observation | Announcement)[]; bytes: number; hasOverflowed?: true } | undefined;

  const queue = (item: Observation | Announcement) => {
    if (!backlog) return;
    backlog.items.push(item);
    backlog.bytes += sizeOf(item);
    if (backlog.bytes <= BACKLOG.bytes && backlog.items.length <= BACKLOG.items) return;
    for (const dropped of backlog.items.splice(0, Math.ceil(backlog.items.length / 2)))
      backlog.bytes -= sizeOf(dropped);
    if (!backlog.hasOverflowed) onOverflow();
    backlog.hasOverflowed = true;
  };

  const take = (entry: Entry) => {
    if (entry.kind === 'frame') {
      const grant = ready?.granted.channels.find(({ channel_id }) => channel_id === entry.frame.channel_id);
      const channel = grant && link.manifest && findChannel(link.manifest, grant.channel);
      if (!channel) return;
      const observation = toObservation(channel, entry.frame);
      const buffer = present.get(channel.id) ?? new RelayBuffer();
      present.set(channel.id, buffer);
      buffer.add(observation, entry.frame.payload.length);
      buffer.trim();
      queue(observation);
      if (present.size === ready?.granted.channels.length) firstFrames.resolve();
      if (ready?.granted.channels.every((each) => each.rate_hz !== null || present.has(each.channel)))
        firstTick.resolve();
    } else if (entry.kind === 'message' && entry.author === 'world') {
      const message = entry.text.includes('"granted"') ? readMessage(entry.text) : undefined;
      if (message?.type === 'result' && conforms('session-ready', message.result)) ready = message.result;
      const announcement = readEvent(entry.text);
      if (announcement?.event.startsWith('e_stop_')) isEStopEngaged = announcement.event === 'e_stop_engaged';
      if (announcement) queue(announcement);
    }
  };

  const link: Link = new Link({
    address,
    token,
    name: 'AWP Studio shadow',
    record: (entry) => take(redact(entry)),
    onStatus: ({ phase, problem }) => phase === 'failed' && problem && failed.resolve(problem),
  });
  try {
    const manifest = await link.connect();
    const choices = defaultChoices(manifest, 'observer');
    choices.mode = mode ?? choices.mode;
    // On one connection, a lockstep world's events keep their place among its frames.
    await link.open({ ...choices, inlineOnly: choices.mode === 'lockstep' });
    if (!ready) throw declined('The world’s answer to session.open cannot be read');
    if (ready.granted.channels.some(({ rate_hz }) => rate_hz === null))
      await settleWithin(systemClock, FIRST_TICK_MS, firstTick.promise);
    await settleWithin(systemClock, FIRST_FRAMES_MS, firstFrames.promise);
    const controls = link.controls();
    const ageNs = (stampNs: number) => controls.ageMs(stampNs) * NS_PER_MS;

    const play = (): Playback => {
      const own = (backlog = { items: [] as (Observation | Announcement)[], bytes: 0 });
      const frames = [...present.values()].flatMap(({ items }) => items);
      const newestNs = frames.reduce((most, { frame }) => Math.max(most, frame.ts_mono_ns), 0);
      return {
        clockNs: newestNs + (Number.isFinite(ageNs(newestNs)) ? Math.max(0, Math.round(ageNs(newestNs))) : 0),
        present: frames,
        isEStopEngaged,
        next(clockNs) {
          const item = own.items.shift();
          if (!item) return 'nothing yet';
          own.bytes -= sizeOf(item);
          if (item.kind !== 'frame' || choices.mode === 'lockstep') return item;
          return { ...item, frame: restamp(item.frame, clockNs - ageNs(item.frame.ts_mono_ns)) };
        },
      };
    };
    return {
      facts: {},
      manifest,
      mode: choices.mode,
      frameTree: ready.frame_tree,
      channels: ready.granted.channels,
      play,
      failed: failed.promise,
      close: () => link.close(),
    };
  } catch (error) {
    await link.close();
    throw error;
  }
}
