import { encodeFrame, KEYFRAME, RESYNC, type Frame } from '#shared/awp/frames.ts';
import { findActionType, findChannel, staleAfterMs } from '#shared/awp/manifest.ts';
import type { Params } from '#shared/awp/methods.ts';
import type { ChannelGrant } from '#shared/awp/schemas/common.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { Subscription } from '#shared/awp/schemas/session.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { toInline } from '../inline-frames.ts';
import type { Socket } from './connection.ts';
import { RequestError } from './refusal.ts';
import type { HostSession } from './session.ts';
import type { RelayedFrame } from './world.ts';
import { CLOSE } from '../../system/close-codes.ts';

interface Feed {
  channel: Channel;
  rateHz: number | null;
  /** Unset until the first frame, and again whenever the present state is owed at once. */
  previous?: { step: number; capturedNs: number };
  /** Periods count from the clock's zero, so that all sessions ask for the same states and share their frames. */
  duePeriod: number;
  needsResync: boolean;
  isUnflushed?: boolean;
  isDegraded?: boolean;
  /** The number of the last relayed frame that was sent. */
  relayed?: number;
}

/** With more than this unsent, a relayed channel waits, and then goes on from its newest keyframe. */
const RELAY_BUFFER_BYTES = 4 << 20;

/** Stamps are whole nanoseconds, so one that falls on a period's start may lie just before it. */
const periodAt = (clockNs: number, rateHz: number) => Math.floor(((clockNs + 1) / 1e9) * rateHz);

/** One session's channels, and the frames that it is due. */
export class Channels {
  readonly #session: HostSession;
  readonly #agent: Params<'initialize'>;
  readonly #manifest: WorldManifest;
  readonly #feeds = new Map<string, Feed>();
  /** Outlives a subscription, since a channel keeps its id. */
  readonly #lastSeq = new Map<string, number>();
  /** A lost stream has no inline fallback (AWP-TRN-010). */
  #binding: 'inline' | 'lost' | Socket = 'inline';

  constructor(session: HostSession, agent: Params<'initialize'>) {
    this.#session = session;
    this.#agent = agent;
    this.#manifest = session.simulation.world.manifest;
  }

  get granted(): ChannelGrant[] {
    const commands = this.#session.grants.actionTypes.map(
      (type) => findActionType(this.#manifest, type)?.command_channel,
    );
    const commandFeeds = (this.#manifest.command_channels ?? [])
      .filter(({ id }) => commands.includes(id))
      .map((channel) => ({ channel, rateHz: channel.rate_hz }));
    return [...this.#feeds.values(), ...commandFeeds].map(({ channel, rateHz }) => ({
      channel: channel.id,
      rate_hz: rateHz,
      channel_id: this.#numberOf(channel),
    }));
  }

  get bufferedBytes(): number {
    return this.#socket?.bufferedAmount ?? 0;
  }

  /** An observer may read every channel, and an agent those of its embodiment. */
  mayRead(channel: Channel): boolean {
    const session = this.#session;
    const held = this.#manifest.embodiments.filter(({ id }) => session.holds(id));
    return (
      this.#manifest.observation_channels.includes(channel) &&
      this.#agent.consumes_modalities.includes(channel.modality) &&
      !session.simulation.world.withheldChannels?.includes(channel.id) &&
      (held.length === 0 || held.some(({ channels }) => channels.includes(channel.id)))
    );
  }

  subscribe(channel: Channel, { rate_hz = Infinity }: Subscription): void {
    const rateHz =
      channel.rate_hz && Math.min(channel.rate_hz, rate_hz, this.#agent.max_obs_rate_hz ?? Infinity);
    const needsResync = this.#binding !== 'inline';
    const feed: Feed = this.#feeds.get(channel.id) ?? { channel, rateHz, duePeriod: 0, needsResync };
    feed.rateHz = rateHz;
    feed.duePeriod = periodAt(feed.previous?.capturedNs ?? 0, rateHz ?? 0) + 1;
    this.#feeds.set(channel.id, feed);
  }

  unsubscribe(channel: Channel): void {
    this.#feeds.delete(channel.id);
  }

  /** After a gap or a jump of the state, every channel owes the present state, as a resync (AWP-DAT-009). */
  restart(): void {
    for (const feed of this.#feeds.values())
      Object.assign(feed, { previous: undefined, needsResync: true, isUnflushed: false });
  }

  /** Moves every channel to a stream connection (AWP-TRN-012). */
  attachStream(socket: Socket): void {
    if (this.#binding !== 'inline') this.restart();
    this.detachStream();
    this.#binding = socket;
    for (const feed of this.#feeds.values()) feed.needsResync = true;
    this.sendOwed();
  }

  detachStream(): void {
    const binding = this.#binding;
    this.#binding = 'inline';
    if (typeof binding === 'object') binding.close(CLOSE.normal, 'The session left this stream');
  }

  loseStream(socket: Socket): void {
    if (this.#binding === socket) this.#binding = 'lost';
  }

  isStream(socket: Socket): boolean {
    return this.#binding === socket;
  }

  /** A subscription starts with the present state (AWP-OBS-005). */
  sendOwed(): void {
    for (const feed of this.#feeds.values()) if (!feed.previous) this.#send(feed);
  }

  /** Call once after the world has moved on. */
  sendDue(): void {
    const { capturedNs } = this.#session.simulation;
    for (const feed of this.#feeds.values()) {
      if (feed.rateHz === null) this.#send(feed);
      else if (feed.rateHz === feed.channel.rate_hz && this.#relayOf(feed)) this.#send(feed);
      else if (feed.previous && periodAt(capturedNs, feed.rateHz) < feed.duePeriod) continue;
      // Nothing queues behind an unsent frame (AWP-TRN-009), and what is not sent is not rendered.
      else if (feed.isUnflushed || !this.#socket) this.#withhold(feed, feed.rateHz);
      else this.#send(feed);
    }
  }

  get #socket(): Socket | undefined {
    if (this.#binding === 'lost') return undefined;
    return this.#binding === 'inline' ? this.#session.connection?.socket : this.#binding;
  }

  #numberOf(channel: Channel): number {
    return (
      [...this.#manifest.observation_channels, ...(this.#manifest.command_channels ?? [])].indexOf(channel) +
      1
    );
  }

  #nextSeq({ channel }: Feed): number {
    const seq = (this.#lastSeq.get(channel.id) ?? 0) + 1;
    this.#lastSeq.set(channel.id, seq);
    return seq;
  }

  #markDone(feed: Feed): void {
    const { steps, capturedNs } = this.#session.simulation;
    // A first frame falls inside a period, so the very next would come sooner than granted (AWP-DAT-003).
    feed.duePeriod = periodAt(capturedNs, feed.rateHz ?? 0) + (feed.previous ? 1 : 2);
    feed.previous = { step: steps, capturedNs };
  }

  /** A reliable channel waits, and its next frame covers the wait. Any other shows the loss as a gap. */
  #withhold(feed: Feed, rateHz: number): void {
    if (feed.channel.loss_class === 'latest-wins') {
      this.#nextSeq(feed);
      this.#markDone(feed);
      return;
    }
    const ageNs = this.#session.simulation.capturedNs - (feed.previous?.capturedNs ?? 0);
    if (feed.isDegraded || ageNs <= staleAfterMs(feed.channel, rateHz) * NS_PER_MS) return;
    feed.isDegraded = true;
    this.#session.announce('channel_degraded', { channel: feed.channel.id });
  }

  #relayOf({ channel }: Feed): readonly RelayedFrame[] | undefined {
    const sensor = this.#session.simulation.world.sensors[channel.id];
    return sensor && 'relay' in sensor ? sensor.relay() : undefined;
  }

  #send(feed: Feed): void {
    const [{ simulation }, socket] = [this.#session, this.#socket];
    if (!socket) return;
    const relayed = this.#relayOf(feed);
    if (relayed) {
      this.#relay(feed, socket, relayed);
      return;
    }
    const payload = simulation.read(
      feed.channel.id,
      simulation.steps - (feed.previous?.step ?? simulation.steps),
    );
    const { capturedNs: ts_mono_ns, simulatedNs: ts_sim_ns } = simulation;
    if (payload) this.#transmit(feed, socket, { payload, ts_mono_ns, ts_sim_ns, isKeyframe: true });
  }

  /** Each frame is sent once, so a channel that falls silent goes stale. Only a tick needs one regardless (AWP-TIM-003). */
  #relay(feed: Feed, socket: Socket, frames: readonly RelayedFrame[]): void {
    const { isLockstep, capturedNs, clockNs } = this.#session.simulation;
    if (!isLockstep && socket.bufferedAmount > RELAY_BUFFER_BYTES) return;
    const next = feed.previous ? (feed.relayed ?? NaN) + 1 - (frames[0]?.number ?? NaN) : NaN;
    const keyframe = frames.findLastIndex(({ isKeyframe }) => isKeyframe);
    if (next >= frames.length && feed.rateHz !== null) return;
    const isUnbroken = next >= 0 && (!feed.needsResync || frames[next]?.isKeyframe === true);
    const isThinned = feed.rateHz !== feed.channel.rate_hz || feed.rateHz === null;
    const from = !isUnbroken ? keyframe : isThinned ? Math.max(next, keyframe) : next;
    const due = from < 0 ? [] : frames.slice(from);
    if (feed.previous && !isUnbroken) feed.needsResync = true;
    const held = feed.rateHz === null && due.length === 0 ? frames[keyframe] : undefined;
    if (held) this.#transmit(feed, socket, { ...held, ts_mono_ns: capturedNs });
    for (const frame of due) {
      this.#transmit(feed, socket, {
        ...frame,
        ts_mono_ns: isLockstep ? clockNs : Math.min(clockNs, frame.ts_mono_ns),
      });
      feed.relayed = frame.number;
    }
  }

  #transmit(
    feed: Feed,
    socket: Socket,
    { payload, ts_mono_ns, ts_sim_ns, vendor, isKeyframe }: Omit<RelayedFrame, 'number'>,
  ): void {
    const session = this.#session;
    const { simulation } = session;
    session.noteActivity();
    const frame: Frame = {
      channel_id: this.#numberOf(feed.channel),
      seq: this.#nextSeq(feed),
      ts_mono_ns,
      flags: feed.needsResync ? KEYFRAME | RESYNC : isKeyframe ? KEYFRAME : 0,
      tick: simulation.tick,
      ts_sim_ns,
      vendor,
      ts_send_ns: simulation.isLockstep ? undefined : simulation.clockNs,
      payload,
    };
    this.#markDone(feed);
    Object.assign(feed, { needsResync: false, isUnflushed: true, isDegraded: false });
    session.telemetry?.addFrame(frame.channel_id, simulation.clockNs - frame.ts_mono_ns);
    session.auditFrame('world', frame);
    const data =
      this.#binding === 'inline'
        ? JSON.stringify({ jsonrpc: '2.0', method: 'obs.frame', params: toInline(frame) })
        : encodeFrame(frame);
    socket.send(data, () => (feed.isUnflushed = false));
  }
}

export function declaredChannel(manifest: WorldManifest, id: string): Channel {
  const channel = findChannel(manifest, id);
  if (!channel) throw new RequestError('AWP_CHANNEL_UNKNOWN', `The manifest has no channel ${id}.`);
  return channel;
}
