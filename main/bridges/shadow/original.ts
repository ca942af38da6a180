// What a shadow world is made of: a live world that is only watched, or a recording. Neither takes any command.
import type { Frame } from '#shared/awp/frames.ts';
import type { ChannelGrant, TimeModel } from '#shared/awp/schemas/common.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { FrameTree } from '#shared/awp/schemas/session.ts';
import { parseMessage } from '#shared/awp/json-rpc.ts';
import type { ShadowFacts } from '#shared/awp/shadow-extension.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { conforms } from '#shared/awp/validation.ts';
import { isKeyframe, isVideo } from '#shared/codecs/registry.ts';
import { isDelta } from '#shared/model/usable-frames.ts';
import type { RecordedDriver } from './recorded-driver.ts';

export interface Observation {
  kind: 'frame';
  channel: string;
  frame: Frame;
  isKeyframe: boolean;
  /** Its place in a recording. */
  timeNs: number;
}

export interface Announcement {
  kind: 'event';
  event: string;
  detail: Record<string, unknown>;
  stampNs: number;
}

export type Happening =
  | Observation
  | Announcement
  | { kind: 'setpoint'; channel: string; frame: Frame }
  /** The recorded agent asked for a reset or a restore. */
  | { kind: 'reset' };

/** One pass through the original, from its start or from its present. */
export interface Playback {
  /** The original's session clock as it begins. */
  clockNs: number;
  /** The frames that give the state then. */
  present: Observation[];
  isEStopEngaged: boolean;
  driver?: RecordedDriver;
  /** The next thing that has happened. In streaming, by `clockNs`, and with its stamp on that clock. */
  next(clockNs: number): Happening | 'nothing yet' | 'over';
}

export interface Original {
  facts: ShadowFacts;
  manifest: WorldManifest;
  mode: TimeModel;
  frameTree: FrameTree | undefined;
  /** The channels that it has frames of, at the rates that they come at. */
  channels: ChannelGrant[];
  /** The playback before it ends. */
  play(): Playback;
}

/** These tell of one session, and not of the world. */
const OWN_EVENTS = new Set([
  'safe_state_entered',
  'safe_state_exited',
  'grant_expired',
  'channel_degraded',
  'embodiment_transferred',
  'world_shutdown',
]);
const TOLERATED_DRIFT_NS = 20 * NS_PER_MS;

/** A frame keeps its own stamp, unless two clocks have drifted so far that its age would be wrong. */
export const restamp = (frame: Frame, estimateNs: number): Frame =>
  Math.abs(estimateNs - frame.ts_mono_ns) < TOLERATED_DRIFT_NS || !Number.isFinite(estimateNs)
    ? frame
    : { ...frame, ts_mono_ns: Math.max(0, Math.round(estimateNs)) };

/** The payload is copied, since it may be a view of a store's memory. */
export function toObservation(channel: Channel, frame: Frame, timeNs = 0): Observation {
  const payload = new Uint8Array(frame.payload);
  const vendor = frame.vendor?.map(({ type, value }) => ({ type, value: new Uint8Array(value) }));
  const standsAlone = isVideo(channel)
    ? isKeyframe(channel, { payload, isFlaggedDelta: false })
    : !isDelta(channel, { frame, author: 'world' });
  const copy = { ...frame, payload, vendor };
  return { kind: 'frame', channel: channel.id, frame: copy, isKeyframe: standsAlone, timeNs };
}

/** Reads the world's events from its messages, each once although a resume repeats them. */
export function eventReader(): (text: string) => Announcement | undefined {
  let lastSeq = 0;
  return (text) => {
    if (!text.includes('world.event')) return undefined;
    const { message } = parseMessage(text);
    if (message.type !== 'notification' || message.method !== 'world.event') return undefined;
    if (!conforms('world-event', message.params) || message.params.status_seq <= lastSeq) return undefined;
    const { event, detail = {}, ts_mono_ns: stampNs, status_seq } = message.params;
    lastSeq = status_seq;
    return OWN_EVENTS.has(event) ? undefined : { kind: 'event', event, detail, stampNs };
  };
}
