import type { ActionIntent } from '#shared/api/link.ts';
import { encodeFrame, KEYFRAME, RESYNC, type Frame } from '#shared/awp/frames.ts';
import { findChannel, staleAfterMs } from '#shared/awp/manifest.ts';
import type { ActionSubmit } from '#shared/awp/schemas/action.ts';
import type { ChannelGrant } from '#shared/awp/schemas/common.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import type { SessionReady } from '#shared/awp/schemas/session.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { toInline } from '../inline-frames.ts';
import type { SubmitOptions, Transition } from './actions.ts';
import { Disconnected } from './failures.ts';
import type { WorldAccess } from './handshake.ts';
import type { Session } from './session.ts';
import type { Socket } from './socket.ts';

export type LinkEvent =
  | ({ kind: 'action'; submission: ActionSubmit } & Transition)
  | { kind: 'event'; event: string }
  | { kind: 'submitted' }
  | { kind: 'restored'; what: 'stream' | 'control' }
  | { kind: 'lost'; what: 'stream' | 'control' | 'lease' | 'session' };

/** A frame on a stream may overtake the grant of its channel, so a few unknown ids are kept too. */
const UNGRANTED_CHANNELS = 16;

/** A session as one who drives it needs it. Nothing here renews the lease, or waits for a reconnect. */
export class Controls {
  onFrame: ((frame: Frame) => void) | undefined;
  readonly #session: Session;
  readonly #access: WorldAccess;
  readonly #offsetNs: () => number | undefined;
  readonly #watchers = new Set<(news: LinkEvent) => void>();
  readonly #latest = new Map<number, Frame | undefined>();
  #latestRoom = 0;
  readonly #lastSent = new Map<number, { seq: number; stampNs: number; connection: number }>();
  #control: Socket | undefined;
  #stream: { socket: Socket; channels: number[] | undefined } | undefined;

  constructor(session: Session, access: WorldAccess, offsetNs: () => number | undefined) {
    this.#session = session;
    this.#access = access;
    this.#offsetNs = offsetNs;
  }

  get terms(): {
    manifest: WorldManifest;
    granted: SessionReady['granted'];
    embodiments: string[];
    isLockstep: boolean;
  } {
    const { manifest, grants, embodiments, isLockstep } = this.#session;
    return { manifest, granted: grants.granted, embodiments, isLockstep };
  }

  get sessionId(): string {
    return this.#session.id;
  }

  get tickNow(): number {
    return this.#session.tracker.tick;
  }

  get isStreamLost(): boolean {
    return this.#stream?.socket.isOpen() === false;
  }

  /** Returns the function that ends the watch. */
  watch(watcher: (news: LinkEvent) => void): () => void {
    this.#watchers.add(watcher);
    return () => void this.#watchers.delete(watcher);
  }

  /** A channel's newest frame, and the age at which it goes stale. */
  latest(name: string): { frame: Frame; staleAfterMs: number } | undefined {
    const grant = this.#grant(name);
    const channel = findChannel(this.#session.manifest, name);
    const frame = grant && this.#latest.get(grant.channel_id);
    return frame && channel && { frame, staleAfterMs: staleAfterMs(channel, grant.rate_hz) };
  }

  /** The time since a capture. A lockstep world waits, so nothing of it ages. */
  ageMs(capturedNs: number): number {
    if (this.#session.isLockstep) return 0;
    return ((this.#sessionNs() ?? Infinity) - capturedNs) / NS_PER_MS;
  }

  async submit(intent: ActionIntent, options: SubmitOptions): Promise<void> {
    if (!this.#control?.isOpen()) throw new Disconnected('action.submit');
    await this.#session.submit(intent, options);
  }

  cancel(actionId: string, options?: { overtakes: boolean }): Promise<void> {
    return this.#session.actions.cancel(actionId, options);
  }

  tick(): Promise<void> {
    return this.#session.ticker.advance({ count: 1 });
  }

  stopTicking(): void {
    this.#session.ticker.stop();
  }

  /** Sends a command frame now or never. Returns how it left, if it did. */
  command(channel: string, payload: Uint8Array): 'inline' | 'stream' | undefined {
    const channel_id = this.#grant(channel)?.channel_id;
    const nowNs = this.#sessionNs();
    if (channel_id === undefined || nowNs === undefined || !this.#control) return undefined;
    // A lost stream keeps its channels: there is no inline fallback (AWP-TRN-010).
    const stream = this.#stream?.channels?.includes(channel_id) === false ? undefined : this.#stream?.socket;
    const socket = stream ?? this.#control;
    const binding = stream ? 'stream' : 'inline';
    const last = this.#lastSent.get(channel_id);
    const seq = (last?.seq ?? 0) + 1;
    // A better clock sample may move the offset back, and stamps must rise all the same (AWP-CMD-007).
    const ts_mono_ns = Math.max(Math.round(nowNs), (last?.stampNs ?? -1) + 1);
    const flags = last?.connection === socket.id ? KEYFRAME : KEYFRAME | RESYNC; // AWP-TRN-012
    const frame = { channel_id, seq, ts_mono_ns, flags, payload };
    const entry = { kind: 'frame', author: 'agent', connection: socket.id, binding, frame } as const;
    if (!socket.isOpen() || !this.#control.isOpen()) {
      this.#access.journal.record({ ...entry, undelivered: true });
      return undefined;
    }
    this.#lastSent.set(channel_id, { seq, stampNs: ts_mono_ns, connection: socket.id });
    this.#access.journal.record(entry);
    if (stream) socket.send(encodeFrame(frame));
    else socket.send(JSON.stringify({ jsonrpc: '2.0', method: 'cmd.frame', params: toInline(frame) }));
    return binding;
  }

  // The session calls the rest.

  tell(news: LinkEvent): void {
    for (const watcher of [...this.#watchers]) watcher(news);
  }

  /** After a resume, channels are inline until a stream is up again (AWP-TRN-008). */
  attach(control: Socket): void {
    this.#control = control;
    this.#stream = undefined;
  }

  attachStream(socket: Socket, channels: number[] | undefined): void {
    this.#stream = { socket, channels };
    this.tell({ kind: 'restored', what: 'stream' });
    socket.signal.addEventListener('abort', () => {
      if (this.#stream?.socket === socket)
        this.tell({ kind: 'lost', what: this.#control?.isOpen() ? 'stream' : 'control' });
    });
  }

  received(frame: Frame): void {
    if (this.#latest.size < this.#latestRoom || this.#latest.has(frame.channel_id))
      this.#latest.set(frame.channel_id, frame);
    this.onFrame?.(frame);
  }

  regrant(channels: ChannelGrant[]): void {
    for (const { channel_id } of channels) this.#latest.set(channel_id, this.#latest.get(channel_id));
    this.#latestRoom = channels.length + UNGRANTED_CHANNELS;
  }

  forget(channelId: number): void {
    this.#latest.delete(channelId);
  }

  #grant(name: string): ChannelGrant | undefined {
    return this.#session.grants.granted.channels.find(({ channel }) => channel === name);
  }

  #sessionNs(): number | undefined {
    const offsetNs = this.#offsetNs();
    return offsetNs === undefined ? undefined : this.#access.clock.nowNs() + offsetNs;
  }
}
