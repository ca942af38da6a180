import { Quaternion } from 'three/src/math/Quaternion.js';
import { Vector3 } from 'three/src/math/Vector3.js';
import type { QueryArgs, QueryResult } from '#shared/api/queries.ts';
import type { Transform, Vec3 } from '#shared/awp/schemas/common.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { clamp } from '#shared/base/clamp.ts';
import type { FrameInParent } from '#shared/codecs/kinds/transforms.ts';
import { hasKind } from '#shared/codecs/registry.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { MAX_FRAMES, type TransformIndex } from '#shared/model/transform-index.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import { LazyIndex } from '../../recording/lazy-index.ts';
import type { Source } from '../../recording/source.ts';
import { clockFor, TransformReader, type Capture, type Sample } from '../../recording/transform-reader.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { viewFrame } from './frames.ts';

/** A longer chain of frames is taken for a loop. */
const MAX_DEPTH = 256;

const rotationOf = ({ q }: Transform) => new Quaternion(...q).normalize();

function interpolate([before, after]: [Sample, Sample?], capture: Capture = before): FrameInParent {
  const { frame, parent, p_m, q } = before;
  if (after?.parent !== parent) return { frame, parent, p_m, q };
  const clock = clockFor(capture, before);
  const share = clamp((clock(capture) - clock(before)) / (clock(after) - clock(before)) || 0, 0, 1);
  return {
    frame,
    parent,
    p_m: new Vector3(...p_m).lerp(new Vector3(...after.p_m), share).toArray(),
    q: rotationOf(before).slerp(rotationOf(after), share).toArray(),
  };
}

/** Of several channels that have a frame, the one that sent it last. */
function readerOf(readers: TransformReader[], frame: string, atNs: number): TransformReader | undefined {
  if (readers.length === 1) return readers[0];
  const sentNs = (reader: TransformReader) =>
    reader.latest(frame, atNs)?.timeNs ?? (reader.index.nextNs(frame, atNs) === undefined ? -2 : -1);
  return readers.toSorted((a, b) => sentNs(b) - sentNs(a))[0];
}

/** Answers where a source's frames are, however long ago each was last sent. */
export class Transforms {
  readonly #source: Source;
  /** By the session's own index, or by the channel of another program's file. */
  readonly #lazy = new WeakMap<object, LazyIndex>();
  readonly #readers = new WeakMap<TransformIndex, TransformReader>();

  constructor(source: Source) {
    this.#source = source;
  }

  query({ capture }: QueryArgs<'transforms'>, atNs: number): QueryResult<'transforms'> {
    const { readers, isComplete } = this.#readersAt(atNs);
    const [last] = readers
      .flatMap((reader) => {
        const message = reader.messageAt(atNs);
        return message ? [{ ...message, channel: reader.index.channel.id }] : [];
      })
      .sort((a, b) => b.timeNs - a.timeNs);
    if (!last) return { transforms: [], isComplete };
    const transforms = [...new Set(readers.flatMap(({ index }) => index.frames))].flatMap((frame) => {
      const reader = readerOf(readers, frame, capture?.timeNs ?? atNs);
      const latest = capture ? undefined : reader?.latest(frame, last.timeNs);
      const samples = capture ? reader?.around(frame, capture, atNs) : latest && ([latest] as [Sample]);
      return samples ? [interpolate(samples, capture)] : [];
    });
    const { channel } = last;
    const raw = this.#source.store.latestRaw(channelTopic(channel), atNs);
    const view = raw && viewFrame(this.#source, channel, decodeRecord(raw));
    // The channel's newest message may be of an earlier session.
    if (view?.sessionId !== (this.#source.fold.sessions.at(atNs)?.id ?? ''))
      return { transforms, isComplete };
    const { sessionId, ts_mono_ns, captureNs, missingSha256 } = view;
    const fault =
      transforms.length >= MAX_FRAMES ? `Only the first ${MAX_FRAMES} frames are kept.` : last.fault;
    return {
      transforms,
      newest: missingSha256 === undefined ? { channel, sessionId, ts_mono_ns, captureNs } : undefined,
      fault: fault && `${channel}: ${fault}`,
      isComplete,
    };
  }

  /** Returns the function that puts a point into `fixedFrame`, by where its own frame was when it was captured. */
  placer(fixedFrame: string, atNs: number) {
    const { readers } = this.#readersAt(atNs);
    const tree = this.#source.fold.sessions.at(atNs)?.factsAt(atNs)?.frameTree;
    const declared = new Map(
      tree?.frames.map(({ id, parent, transform }) => [id, transform && { parent, ...transform }]),
    );
    const edgeOf = (frame: string, capture: Capture) => {
      const reader = readerOf(readers, frame, capture.timeNs);
      const samples = reader?.around(frame, capture, atNs);
      if (samples) return interpolate(samples, capture);
      return declared.get(frame) ?? reader?.next(frame, capture.timeNs, atNs);
    };
    return (point: Vec3, from: string, capture: Capture): Vec3 | undefined => {
      const placed = new Vector3(...point);
      for (let frame = from, depth = 0; frame !== fixedFrame; depth++) {
        const edge = edgeOf(frame, capture);
        if (!edge || edge.parent === null || depth === MAX_DEPTH) return undefined;
        placed.applyQuaternion(rotationOf(edge)).add(new Vector3(...edge.p_m));
        frame = edge.parent;
      }
      return placed.toArray();
    };
  }

  #readersAt(atNs: number): { readers: TransformReader[]; isComplete: boolean } {
    const { store, borrow } = this.#source;
    const found = this.#indexesAt(atNs);
    const readers = found.map(({ index }) => {
      const reader = this.#readers.get(index) ?? new TransformReader(store, index, borrow);
      this.#readers.set(index, reader);
      return reader;
    });
    return { readers, isComplete: found.every(({ isComplete }) => isComplete) };
  }

  #indexesAt(atNs: number): { index: TransformIndex; isComplete: boolean }[] {
    const { fold, foreign, lacksPayloads } = this.#source;
    const lazily = (key: object, channel: Channel, hasTime: () => boolean, afterNs?: number) => {
      const lazy = this.#lazy.get(key) ?? new LazyIndex(this.#source, channel, afterNs);
      this.#lazy.set(key, lazy);
      return lazy.upTo(atNs, hasTime);
    };
    if (foreign)
      return (fold.manifests.at()?.manifest.observation_channels ?? [])
        .filter((channel) => hasKind(channel, 'transforms'))
        .map((channel) => lazily(channel, channel, startTimeSlice()));
    const session = fold.sessions.at(atNs);
    const own = fold.transforms.of(session);
    if (!session || !own) return [];
    // The fold saw only the hashes of borrowed payloads.
    return [
      lacksPayloads
        ? lazily(own, own.channel, () => true, session.openedNs)
        : { index: own, isComplete: true },
    ];
  }
}
