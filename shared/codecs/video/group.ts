import { inFigures, LIMITS, MIB } from '../../base/limits.ts';
import { messageOf } from '../../base/problem.ts';
import type { Counter, ParameterSet, VideoCodec, VideoFormat, VideoHold, VideoUnit } from '../kinds/video.ts';
import { mergeSets, readVideoFormat } from './units.ts';

/** The most that H.264 and H.265 allow. */
const MAX_REORDER_DEPTH = 16;

export const LOST: VideoHold = { cause: 'lost', detail: 'A frame was lost.' };
export const TOO_LONG: VideoHold = {
  cause: 'no-keyframe',
  detail: `The video went past the limit of ${inFigures(LIMITS.videoGroupFrames)} frames or ${LIMITS.videoGroupBytes / MIB} MB without a keyframe.`,
};
const NO_SETS: VideoHold = { cause: 'no-keyframe', detail: 'The video’s parameter sets have not come.' };

export interface GroupPicture {
  /** Of its message, in the track. */
  index: number;
  timeNs: number;
  stampNs: number;
  /** As a `VideoPacket` has it. */
  order: number;
  /** What a decoder needs before it, and its own message lacks. */
  sets: ParameterSet[];
}

/** How far a counter is ahead of a value, from 0 up to its modulus. */
const ahead = ({ value, modulus }: Counter, from: number) => (((value - from) % modulus) + modulus) % modulus;

/** A keyframe and the pictures that can be decoded from it, as their messages come. It keeps no payload. */
export class VideoGroup {
  readonly pictures: GroupPicture[] = [];
  video: (VideoFormat & { codec: VideoCodec }) | undefined;
  /** The first message that cannot be decoded. None after it can be. */
  stop: (VideoHold & { index: number }) | undefined;
  #sets: ParameterSet[];
  #hasUnsentSets = true;
  #bytes = 0;
  #seenDepth = 0;
  #reference: { order: number; number: number } | undefined;

  constructor(earlierSets: ParameterSet[]) {
    this.#sets = earlierSets;
  }

  /** How many more messages a decoder needs after a picture's turn has come, before it gives that picture. */
  get depth(): number {
    return Math.min(MAX_REORDER_DEPTH, Math.max(this.#seenDepth, this.video?.reorderDepth ?? 0));
  }

  /** How many messages ahead it must know, for `depth` to be right. */
  get lookahead(): number {
    return this.video?.reorderDepth === undefined ? MAX_REORDER_DEPTH : this.depth;
  }

  halt(index: number, hold: VideoHold): void {
    this.stop ??= { ...hold, index };
  }

  add(place: Pick<GroupPicture, 'index' | 'timeNs' | 'stampNs'>, unit: VideoUnit): void {
    if (this.stop) return;
    try {
      const hold = this.#add(place, unit);
      if (hold) this.halt(place.index, hold);
    } catch (error) {
      this.halt(place.index, { cause: 'undecodable', detail: messageOf(error) });
    }
  }

  #add(place: Parameters<VideoGroup['add']>[0], unit: VideoUnit): VideoHold | undefined {
    const { pictures } = this;
    this.#bytes += unit.bytes.length;
    if (pictures.length >= LIMITS.videoGroupFrames || this.#bytes > LIMITS.videoGroupBytes) return TOO_LONG;
    if (!this.video || unit.parameterSets.length > 0) {
      this.#sets = mergeSets(this.#sets, unit.parameterSets);
      const format = readVideoFormat(this.#sets, unit);
      if (!format) return NO_SETS;
      this.video ??= { ...format, codec: unit.codec };
    }
    if (!unit.hasPicture) {
      this.#hasUnsentSets ||= unit.parameterSets.length > 0;
      return undefined;
    }
    const turn = this.#turnOf(unit);
    if (turn === undefined) return LOST;
    const order = turn * LIMITS.videoGroupFrames + pictures.length;
    const shownLater = pictures.slice(-MAX_REORDER_DEPTH).filter((earlier) => earlier.order > order);
    this.#seenDepth = Math.max(this.#seenDepth, shownLater.length);
    const lacksSets = this.#hasUnsentSets && unit.parameterSets.length < this.#sets.length;
    pictures.push({ ...place, order, sets: lacksSets ? this.#sets : [] });
    this.#hasUnsentSets = false;
    return undefined;
  }

  /** A picture's order count, unwrapped. Nothing if its header shows that a reference picture is missing. */
  #turnOf(unit: VideoUnit): number | undefined {
    const header = this.video?.headerOf?.(unit);
    if (!header) return 0;
    const { order, number, isReference } = header;
    const last = this.#reference;
    if (last && number && ahead(number, last.number) > 1) return undefined;
    let turn = order?.value ?? 0;
    if (last && order) {
      const step = ahead(order, last.order);
      turn = last.order + (step > order.modulus / 2 ? step - order.modulus : step);
    }
    if (isReference) this.#reference = { order: turn, number: number?.value ?? 0 };
    return turn;
  }
}

/** In an open group, those that are shown before the keyframe depend on the group before, and fail without it. */
export const withoutLeading = (pictures: GroupPicture[]) =>
  pictures.filter(({ order }) => order >= (pictures[0]?.order ?? 0));

export const inShownOrder = <Ordered extends { order: number }>(pictures: Ordered[]) =>
  pictures.toSorted((a, b) => a.order - b.order);
