import { Quaternion } from 'three/src/math/Quaternion.js';
import { Vector3 } from 'three/src/math/Vector3.js';
import type { QueryArgs, QueryResult } from '#shared/api/queries.ts';
import type { Transform, Vec3 } from '#shared/awp/schemas/common.ts';
import type { FrameInParent } from '#shared/codecs/kinds/transforms.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { MAX_FRAMES, TransformIndex } from '#shared/model/transform-index.ts';
import { decodeRecord } from '../../recording/entry-codec.ts';
import type { Source } from '../../recording/source.ts';
import { TransformReader, type Capture, type Sample } from '../../recording/transform-reader.ts';
import { viewFrame } from './frames.ts';

/** A longer chain of frames is taken for a loop. */
const MAX_DEPTH = 256;

const rotationOf = ({ q }: Transform) => new Quaternion(...q).normalize();

function interpolate([before, after]: [Sample, Sample?], ts_mono_ns: number): FrameInParent {
  const { frame, parent, p_m, q } = before;
  if (after?.parent !== parent) return { frame, parent, p_m, q };
  const share = (ts_mono_ns - before.ts_mono_ns) / (after.ts_mono_ns - before.ts_mono_ns);
  return {
    frame,
    parent,
    p_m: new Vector3(...p_m).lerp(new Vector3(...after.p_m), share).toArray(),
    q: rotationOf(before).slerp(rotationOf(after), share).toArray(),
  };
}

/** Answers where a source's frames are, however long ago each was last sent. */
export class Transforms {
  readonly #source: Source;
  #current: { of: TransformIndex; reader: TransformReader; borrowedNs: number } | undefined;

  constructor(source: Source) {
    this.#source = source;
  }

  query({ capture }: QueryArgs<'transforms'>, atNs: number): QueryResult<'transforms'> {
    const reader = this.#readerAt(atNs);
    const newest = reader?.messageAt(atNs);
    if (!reader || !newest) return { transforms: [] };
    const { frames, channel } = reader.index;
    const transforms = frames.flatMap((frame) => {
      const latest = capture ? undefined : reader.latest(frame, newest.timeNs);
      const samples = capture ? reader.around(frame, capture, atNs) : latest && ([latest] as [Sample]);
      return samples ? [interpolate(samples, capture?.ts_mono_ns ?? 0)] : [];
    });
    const raw = this.#source.store.latestRaw(channelTopic(channel.id), atNs);
    const view = raw && viewFrame(this.#source, channel.id, decodeRecord(raw));
    // The channel's newest message may be of an earlier session.
    if (!view || view.sessionId !== this.#source.fold.sessions.at(atNs)?.id) return { transforms };
    const { sessionId, ts_mono_ns, captureNs, missingSha256 } = view;
    return {
      transforms,
      newest:
        missingSha256 === undefined ? { channel: channel.id, sessionId, ts_mono_ns, captureNs } : undefined,
      fault: transforms.length >= MAX_FRAMES ? `Only the first ${MAX_FRAMES} frames are kept.` : newest.fault,
    };
  }

  /** Returns the function that puts a point into `fixedFrame`, by where its own frame was when it was captured. */
  placer(fixedFrame: string, atNs: number) {
    const reader = this.#readerAt(atNs);
    const tree = this.#source.fold.sessions.at(atNs)?.factsAt(atNs)?.frameTree;
    const declared = new Map(
      tree?.frames.map(({ id, parent, transform }) => [id, transform && { parent, ...transform }]),
    );
    const edgeOf = (frame: string, capture: Capture) => {
      const samples = reader?.around(frame, capture, atNs);
      if (samples) return interpolate(samples, capture.ts_mono_ns);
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

  #readerAt(atNs: number): TransformReader | undefined {
    const { fold, store, lacksPayloads, borrow } = this.#source;
    const session = fold.sessions.at(atNs);
    const own = fold.transforms.of(session);
    if (!session || !own) return undefined;
    if (this.#current?.of !== own || (lacksPayloads && this.#current.reader.index === own)) {
      // The fold saw only the hashes of borrowed payloads, so those get an index here.
      const index = lacksPayloads ? new TransformIndex(this.#source.cacheTables(), own.channel) : own;
      this.#current = {
        of: own,
        reader: new TransformReader(store, index, borrow),
        borrowedNs: session.facts.openedNs,
      };
    }
    const current = this.#current;
    const track = store.track(channelTopic(own.channel.id));
    if (!lacksPayloads || !track) return current.reader;
    for (const record of track.read(track.countUpTo(current.borrowedNs), track.countUpTo(atNs))) {
      if (record.kind !== 'frame') continue;
      current.reader.index.add(
        record.timeNs,
        record.sha256 === undefined ? record.frame.payload : borrow(record.sha256),
      );
      current.borrowedNs = record.timeNs;
    }
    return current.reader;
  }
}
