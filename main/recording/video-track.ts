// Finds what it takes to decode a video at a time. It asks the fold nothing, so it serves any source.
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { LIMITS } from '#shared/base/limits.ts';
import type { VideoHold, VideoPacket } from '#shared/codecs/kinds/video.ts';
import {
  inShownOrder,
  LOST,
  TOO_LONG,
  VideoGroup,
  withoutLeading,
  type GroupPicture,
} from '#shared/codecs/video/group.ts';
import { withSets } from '#shared/codecs/video/units.ts';
import { channelTopic } from '#shared/model/topics.ts';
import type { RawRecord } from './entry-codec.ts';
import { VideoMessages, type VideoSource } from './video-messages.ts';

/** Puts a group's pictures after all those of the group before. */
const NEXT_GROUP_ORDER = 2 ** 44;

const NO_KEYFRAME: VideoHold = { cause: 'no-keyframe', detail: 'No keyframe has come yet.' };

/** The messages from a keyframe, or from where none is in reach, as far as they have been read. */
interface Run {
  group: VideoGroup;
  from: number;
  next: number;
  /** Set once `next` is known to be a keyframe: whether nothing was lost just before that. */
  end?: { isJoined: boolean };
  last?: { seq: number; channel_id: number };
  setHolders: number[];
}

export interface VideoPlan {
  hold?: VideoHold;
  picture?: {
    video: NonNullable<VideoGroup['video']>;
    /** What a decoder is fed, from a keyframe on. */
    fed: GroupPicture[];
    /** The `order` of the one to show. */
    order: number;
    /** The message whose stamp it bears. */
    stampIndex: number;
    /** Set if a decoder would wait for more messages, and there are none. */
    needsFlush: boolean;
  };
}

/** It remembers the last groups that it read, so playing on reads each message's header once. */
export class VideoTrack {
  readonly messages: VideoMessages;
  #runs: Run[] = [];

  private constructor(messages: VideoMessages) {
    this.messages = messages;
  }

  /** Nothing if the channel has no frames. It is good until a segment is dropped. */
  static of(source: VideoSource, channel: Channel): VideoTrack | undefined {
    const track = source.store.track(channelTopic(channel.id));
    return track && new VideoTrack(new VideoMessages(source, track, channel));
  }

  /**
   * The nth message of a group stands for the nth picture that is shown, which with B-frames may be in a later
   * message. While the source `awaitsMore`, or after a loss, it stands for the last whose turn is certain. `spare` more are fed
   * than it takes.
   */
  planAt(atNs: number, { awaitsMore = false, spare = 0 } = {}): VideoPlan | undefined {
    return this.#plan(this.messages.indexAt(atNs), awaitsMore, spare);
  }

  #plan(index: number, awaitsMore: boolean, spare: number): VideoPlan | undefined {
    if (index < this.messages.first) return undefined;
    const run = this.#runAt(index);
    const { group } = run;
    const { pictures, video } = group;
    const hold = group.stop && group.stop.index <= index ? group.stop : undefined;
    const [key] = pictures;
    if (!video || !key) return { hold };

    let turn = pictures.findLastIndex((picture) => picture.index <= index);
    while (!group.stop && pictures.length <= turn + group.lookahead + spare && this.#readOn(run));
    const { depth } = group;
    const isAwaited = awaitsMore && !run.end;
    if (isAwaited && !group.stop && pictures.length <= depth) {
      // The last pictures of the group before have not had their turn yet.
      const before = this.#plan(index - depth, false, 0);
      if (before?.picture && !before.hold) return before;
    }
    if (group.stop ?? isAwaited) turn = Math.max(0, Math.min(turn, pictures.length - 1 - depth));
    const count = turn + 1 + depth + spare;
    const fed = pictures.slice(0, count);
    const { order } = inShownOrder(fed)[turn] ?? key;
    // Some writers stamp a message as its picture, and others in the order of sending.
    const stamped = depth > 0 ? fed.toSorted((a, b) => a.stampNs - b.stampNs) : fed;
    const stampIndex = (stamped[turn] ?? key).index;
    const picture = { video, fed, order, stampIndex, needsFlush: fed.length < count };
    const before = order < key.order ? this.#groupBefore(run) : undefined;
    if (before) {
      const later = fed.map((each) => ({ ...each, order: each.order + NEXT_GROUP_ORDER }));
      const both = [...withoutLeading(before.pictures), ...later];
      return { hold, picture: { ...picture, fed: both, order: order + NEXT_GROUP_ORDER } };
    }
    const own = { ...picture, fed: withoutLeading(fed) };
    return { hold, picture: order < key.order ? { ...own, order: key.order, needsFlush: true } : own };
  }

  /** The records up to a time that it takes to decode the video from then on, oldest first. */
  recordsAt(atNs: number): RawRecord[] {
    const [key] = this.planAt(atNs)?.picture?.fed ?? [];
    if (!key) return [];
    const index = this.messages.indexAt(atNs);
    const last = Math.min(index, this.#runAt(index).group.stop?.index ?? index);
    const indexes = Array.from({ length: last + 1 - key.index }, (_, step) => key.index + step);
    return [...this.#runAt(key.index).setHolders.toReversed(), ...indexes].flatMap(
      (each) => this.messages.raw(each) ?? [],
    );
  }

  /** The group of a message, read as far as that. */
  groupAt(index: number): VideoGroup {
    return this.#runAt(index).group;
  }

  /** The groups of the messages from `index` up to `last`, each with the index that follows it. */
  *groups(index: number, last: number): Generator<{ group: VideoGroup; next: number; isJoined: boolean }> {
    for (let isJoined = false; index <= last;) {
      const run = this.#runAt(index);
      while (run.next <= last && this.#readOn(run));
      yield { group: run.group, next: (index = Math.min(run.next, last + 1)), isJoined };
      isJoined = run.end?.isJoined === true;
    }
  }

  /** It owns its memory. */
  packetOf({ index, order, sets }: GroupPicture): VideoPacket {
    const { unit } = this.messages.read(index);
    return { order, bytes: unit ? withSets(unit, sets) : new Uint8Array() };
  }

  /** Nothing unless it is whole, and nothing was lost after it. */
  #groupBefore({ from }: Run): VideoGroup | undefined {
    const before = from > this.messages.first ? this.#runAt(from - 1) : undefined;
    if (before) this.#readOn(before);
    return before?.end?.isJoined ? before.group : undefined;
  }

  #runAt(index: number): Run {
    const run = this.#findRun(index);
    this.#runs = [run, ...this.#runs.filter((other) => other !== run).slice(0, 1)];
    while (run.next <= index && this.#readOn(run));
    return run;
  }

  #findRun(index: number): Run {
    const { messages } = this;
    const lowest = Math.max(messages.first, index - LIMITS.videoGroupFrames);
    let fault: VideoHold | undefined;
    for (let at = index; at >= lowest; at--) {
      const known = this.#runs.find(({ from, next }) => from <= at && at < next);
      if (known) return known;
      const message = messages.read(at);
      if (message.unit?.isKey) {
        const { sets, holders } = messages.setsFor(at, message.unit);
        return { group: new VideoGroup(sets), from: at, next: at, setHolders: holders };
      }
      if (!message.unit && message.hold.cause === 'undecodable') fault ??= message.hold;
    }
    const group = new VideoGroup([]);
    group.halt(index, fault ?? (lowest > messages.first ? TOO_LONG : NO_KEYFRAME));
    return { group, from: index, next: index + 1, setHolders: [] };
  }

  /** Reads a run's next message. Returns whether it had one. */
  #readOn(run: Run): boolean {
    const { group, next: index, last } = run;
    if (run.end || index >= this.messages.end) return false;
    const message = this.messages.read(index);
    if (message.unit) {
      const { seq, channel_id, ts_mono_ns: stampNs } = message.frame;
      const follows = !last || (seq === last.seq + 1 && channel_id === last.channel_id);
      if (message.unit.isKey && index > run.from) {
        run.end = { isJoined: follows && !group.stop };
        return false;
      }
      if (!follows) group.halt(index, LOST);
      group.add({ index, timeNs: message.timeNs, stampNs }, message.unit);
      run.last = { seq, channel_id };
    } else group.halt(index, message.hold);
    run.next++;
    return true;
  }
}

/** The records that it takes to decode a video channel's frame at a time: its parameter sets, and its group so far. */
export const recordsToDecode = (source: VideoSource, channel: Channel, atNs: number): RawRecord[] =>
  VideoTrack.of(source, channel)?.recordsAt(atNs) ?? [];
