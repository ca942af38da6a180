import { readMessage } from '#shared/awp/json-rpc.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import type { Channel, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { conforms } from '#shared/awp/validation.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { tryDecodeValues } from '#shared/codecs/registry.ts';
import type { Entry } from '#shared/data/records.ts';
import type { ChannelFeed, Feed, Sample } from '#shared/expressions/feed.ts';
import { isDelta } from '#shared/model/usable-frames.ts';
import { countAtMost } from '#shared/tables/table.ts';

/** What a frame takes in memory besides its payload. */
const OVERHEAD_BYTES = 200;

interface Held {
  timeNs: number;
  stampNs: number;
  tick: number | undefined;
  payload: Uint8Array;
}

class HeldChannel implements ChannelFeed {
  readonly schema: unknown;
  firstIndex = 0;
  frames: Held[] = [];
  readonly #channel: Channel;

  constructor(channel: Channel) {
    [this.#channel, this.schema] = [channel, channel.schema];
  }

  get length(): number {
    return this.firstIndex + this.frames.length;
  }

  countUpTo(timeNs: number): number {
    const { frames } = this;
    return this.firstIndex + countAtMost(frames.length, (at) => frames[at]?.timeNs ?? Infinity, timeNs);
  }

  latestAt(timeNs: number): number {
    return Math.max(this.firstIndex, this.countUpTo(timeNs) - 1);
  }

  *read(from: number, to: number, withValues: boolean): Generator<Sample> {
    for (
      let index = Math.max(from, this.firstIndex), held;
      index < to && (held = this.frames[index - this.firstIndex]);
      index++
    ) {
      const { timeNs, stampNs, payload } = held;
      const json = withValues ? tryDecodeValues(this.#channel, payload) : undefined;
      yield { timeNs, plotNs: stampNs, clockNs: stampNs, json };
    }
  }
}

/** The frames of a link that a script's expressions name, held in memory. Its plot axis begins with the first frame. */
export class LiveFeed implements Feed {
  endNs = 0;
  channelIds: string[] = [];
  /** Up to here, frames have been dropped for room. */
  droppedNs = -1;
  readonly #nowNs: () => number;
  readonly #startNs: number;
  readonly #names = new Map<number, string>();
  readonly #held = new Map<string, HeldChannel>();
  #manifest: WorldManifest | undefined;
  #firstStampNs: number | undefined;
  #bytes = 0;

  constructor(nowNs: () => number) {
    [this.#nowNs, this.#startNs] = [nowNs, nowNs()];
  }

  declare(manifest: WorldManifest): void {
    this.#manifest = manifest;
    this.channelIds = [...manifest.observation_channels, ...(manifest.command_channels ?? [])].map(
      ({ id }) => id,
    );
  }

  /** Call it before the session opens. */
  hold(id: string): void {
    const channel = this.#manifest && findChannel(this.#manifest, id);
    if (channel && !this.#held.has(id)) this.#held.set(id, new HeldChannel(channel));
  }

  channel(id: string): ChannelFeed | undefined {
    const held = this.#held.get(id);
    return held?.frames.length ? held : undefined;
  }

  /** The newest frame of any channel at a time. */
  frameAt(timeNs: number): Pick<Held, 'stampNs' | 'tick'> | undefined {
    return [...this.#held.values()]
      .flatMap((held) => held.frames[held.countUpTo(timeNs) - held.firstIndex - 1] ?? [])
      .sort((a, b) => b.timeNs - a.timeNs)[0];
  }

  plotNsAt(timeNs: number): number {
    return this.frameAt(timeNs)?.stampNs ?? 0;
  }

  take(entry: Entry): void {
    if (this.#held.size === 0 || entry.undelivered) return;
    if (entry.kind === 'message' && entry.author === 'world') this.#readGrants(entry.text);
    if (entry.kind !== 'frame') return;
    const { channel_id, ts_mono_ns, tick, payload } = entry.frame;
    const id = this.#names.get(channel_id) ?? '';
    const held = this.#held.get(id);
    this.#firstStampNs ??= ts_mono_ns;
    if (!held || isDelta(this.#manifest && findChannel(this.#manifest, id), entry)) return;
    const timeNs = (this.endNs = Math.max(this.endNs + 1, this.#nowNs() - this.#startNs));
    held.frames.push({
      timeNs,
      stampNs: ts_mono_ns - this.#firstStampNs,
      tick,
      payload: new Uint8Array(payload),
    });
    this.#bytes += payload.length + OVERHEAD_BYTES;
    if (this.#bytes > LIMITS.scriptFrameBytes) this.#dropOlderHalf();
  }

  #readGrants(text: string): void {
    const message = text.includes('"granted"') ? readMessage(text) : undefined;
    if (message?.type !== 'result') return;
    const { result } = message;
    const grants = conforms('session-ready', result)
      ? result.granted.channels
      : conforms('subscribe-result', result)
        ? result.granted
        : [];
    for (const { channel_id, channel } of grants) this.#names.set(channel_id, channel);
  }

  #dropOlderHalf(): void {
    for (const held of this.#held.values())
      for (const { payload, timeNs } of held.frames.splice(0, held.frames.length >> 1)) {
        held.firstIndex++;
        this.#bytes -= payload.length + OVERHEAD_BYTES;
        this.droppedNs = Math.max(this.droppedNs, timeNs);
      }
  }
}
