import { LRUCache } from 'lru-cache';
import { formatCount } from '#shared/base/format.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { FrameInParent } from '#shared/codecs/kinds/transforms.ts';
import { decoderOf } from '#shared/codecs/registry.ts';
import { channelTopic } from '#shared/model/topics.ts';
import type { TransformIndex } from '#shared/model/transform-index.ts';
import { decodeRecord } from './entry-codec.ts';
import type { Store } from './store.ts';

const CACHE_BYTES = 4 * 1024 * 1024;
/** A transform may arrive this long after the frame that it belongs to. */
const LATE_TRANSFORM_NS = 250e6;
/** How many of a frame's transforms are passed, from a frame's arrival, in search of its capture time. */
const MAX_STEPS = 128;

/** When something arrived, and the world's clock when it was captured. */
export interface Capture {
  timeNs: number;
  ts_mono_ns: number;
  /** The stamp in its own header, if it has one. */
  stampNs?: number;
}

/** Header stamps that lie further apart are of different clocks. */
const MOST_SKEW_NS = 10e9;

/** The clock by which a capture is compared with the transforms near `sample`. */
export function clockFor(capture: Capture, sample: Capture): (of: Capture) => number {
  const isStamped = Math.abs((capture.stampNs ?? NaN) - (sample.stampNs ?? NaN)) < MOST_SKEW_NS;
  return isStamped ? ({ stampNs = NaN }) => stampNs : ({ ts_mono_ns }) => ts_mono_ns;
}

export type Sample = FrameInParent & Capture;

interface Message {
  timeNs: number;
  samples: Map<string, Sample>;
  fault?: string;
}

/** Reads the transforms that an index points at. */
export class TransformReader {
  readonly index: TransformIndex;
  readonly #store: Store;
  readonly #borrow: (sha256: string) => Uint8Array | undefined;
  readonly #topic: string;
  readonly #messages = new LRUCache<number, Message>({ maxSize: CACHE_BYTES });

  constructor(store: Store, index: TransformIndex, borrow: (sha256: string) => Uint8Array | undefined) {
    [this.#store, this.index, this.#borrow] = [store, index, borrow];
    this.#topic = channelTopic(index.channel.id);
  }

  /** The newest message at a time. */
  messageAt(atNs: number): Message | undefined {
    const track = this.#store.track(this.#topic);
    const held =
      this.#messages.get(atNs) ?? this.#messages.get(track?.timeAt(track.countUpTo(atNs) - 1) ?? -1);
    return held ?? this.#read(atNs);
  }

  latest(frame: string, atNs: number): Sample | undefined {
    const timeNs = this.index.latestNs(frame, atNs);
    return timeNs === undefined ? undefined : this.messageAt(timeNs)?.samples.get(frame);
  }

  next(frame: string, afterNs: number, untilNs: number): Sample | undefined {
    const [track, fromNs] = [this.#store.track(this.#topic), this.index.nextNs(frame, afterNs)];
    const timeNs = fromNs === undefined ? undefined : track?.timeAt(track.countUpTo(fromNs - 1));
    return timeNs !== undefined && timeNs <= untilNs ? this.messageAt(timeNs)?.samples.get(frame) : undefined;
  }

  /**
   * The frame's transforms on either side of a capture time, or the nearest alone. In lockstep the clock can stand
   * still, and then the later transform counts; the search never crosses a clock that was set back.
   */
  around(frame: string, capture: Capture, atNs: number): [Sample, Sample?] | undefined {
    const { timeNs } = capture;
    const untilNs = Math.min(atNs, timeNs + LATE_TRANSFORM_NS);
    let sample = this.latest(frame, Math.min(timeNs, atNs)) ?? this.next(frame, timeNs, untilNs);
    const clock = clockFor(capture, sample ?? capture);
    const capturedNs = clock(capture);
    for (let step = 0; sample && step < MAX_STEPS; step++) {
      const isEarly: boolean = clock(sample) <= capturedNs;
      const other: Sample | undefined = isEarly
        ? this.next(frame, sample.timeNs, untilNs)
        : this.latest(frame, sample.timeNs - 1);
      if (!other) break;
      const [before, after] = isEarly ? [sample, other] : [other, sample];
      if (!(clock(after) >= clock(before))) break;
      if (clock(before) <= capturedNs && capturedNs < clock(after)) return [before, after];
      sample = other;
    }
    return sample && [sample];
  }

  #read(atNs: number): Message | undefined {
    const raw = this.#store.latestRaw(this.#topic, atNs);
    const record = raw && decodeRecord(raw);
    if (record?.kind !== 'frame') return undefined;
    const {
      timeNs,
      sha256,
      frame: { ts_mono_ns },
    } = record;
    const payload = sha256 === undefined ? record.frame.payload : this.#borrow(sha256);
    const message: Message = { timeNs, samples: new Map() };
    if (!payload) return message;
    try {
      const { transforms, skipped } = decoderOf(this.index.channel, 'transforms')(payload);
      for (const each of transforms) message.samples.set(each.frame, { ...each, timeNs, ts_mono_ns });
      if (skipped > 0) message.fault = `${formatCount(skipped, 'transform')} could not be read.`;
    } catch (error) {
      message.fault = messageOf(error);
    }
    // One that is larger than the cache would be decoded again for each of its frames.
    this.#messages.set(timeNs, message, { size: Math.min(256 + payload.length, CACHE_BYTES / 4) });
    return message;
  }
}
