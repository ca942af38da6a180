import { LRUCache } from 'lru-cache';
import type { QueryArgs, QueryResult } from '#shared/api/queries.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { formatCount } from '#shared/base/format.ts';
import { MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { Figure, FigureUpdate } from '#shared/codecs/kinds/figures.ts';
import { decoderOf } from '#shared/codecs/registry.ts';
import { channelTopic } from '#shared/model/topics.ts';
import { CLEARING, MAX_FRAMES } from '#shared/model/transform-index.ts';
import { LazyIndex } from '../../recording/lazy-index.ts';
import type { Source } from '../../recording/source.ts';
import { startTimeSlice } from '../../system/time-slice.ts';

const CACHE_BYTES = 8 * MIB;

interface Message extends Omit<FigureUpdate, 'figures'> {
  timeNs: number;
  figures: Map<string, Figure>;
  fault?: string;
}

/** Answers what a channel of markers shows, however long ago each was last sent. */
export class Figures {
  readonly #source: Source;
  readonly #indexes = new Map<string, LazyIndex>();
  readonly #messages = new LRUCache<string, Message>({ maxSize: CACHE_BYTES });

  constructor(source: Source) {
    this.#source = source;
  }

  query({ channel: id, heldKey }: QueryArgs<'figures'>, atNs: number): QueryResult<'figures'> {
    const channel = this.#source.fold.channelAt(id, atNs);
    const newest = channel && this.#messageAt(channel, atNs);
    if (!channel || !newest) return { key: '', figures: [], faults: [], isComplete: true };
    const { held, isComplete } = newest.clears
      ? {
          held: [...newest.figures.values()].map((figure) => ({ figure, message: newest })),
          isComplete: true,
        }
      : this.#lookUp(channel, atNs);
    const shown = held.filter(
      ({ figure: { shapes, lifetimeNs = Infinity }, message }) =>
        shapes.length > 0 && atNs < message.timeNs + lifetimeNs,
    );
    const skipped = [...new Set(held.map(({ message }) => message))].reduce(
      (sum, each) => sum + each.skipped,
      0,
    );
    const faults = [
      newest.fault,
      skipped > 0 &&
        `${formatCount(skipped, 'shape')} of a form that the studio does not draw, such as a mesh.`,
      !newest.clears && held.length >= MAX_FRAMES - 1 && `Only the first ${MAX_FRAMES} ids are kept.`,
    ].filter((fault) => typeof fault === 'string');
    const key = `${newest.timeNs} ${shown.length} ${isComplete}`;
    return { key, figures: key === heldKey ? 'held' : shown.map(({ figure }) => figure), faults, isComplete };
  }

  #lookUp(channel: Channel, atNs: number) {
    const lazy = this.#indexes.get(channel.id) ?? new LazyIndex(this.#source, channel);
    this.#indexes.set(channel.id, lazy);
    const { index, isComplete } = lazy.upTo(atNs, startTimeSlice());
    const clearedNs = this.#messageAt(channel, index.latestNs(CLEARING, atNs) ?? -1)?.timeNs ?? -1;
    const held = index.frames.flatMap((id) => {
      const timeNs = index.latestNs(id, atNs) ?? -1;
      const message = timeNs < clearedNs ? undefined : this.#messageAt(channel, timeNs);
      const figure = message?.figures.get(id);
      return message && figure ? [{ figure, message }] : [];
    });
    return { held, isComplete };
  }

  #messageAt(channel: Channel, atNs: number): Message | undefined {
    const track = this.#source.store.track(channelTopic(channel.id));
    const index = (track?.countUpTo(atNs) ?? 0) - 1;
    const key = `${index} ${channel.id}`;
    const known = this.#messages.get(key);
    const record = known ? undefined : track?.at(index);
    if (record?.kind !== 'frame') return known;
    const { payload } = record.frame;
    let message: Message = { timeNs: record.timeNs, clears: false, skipped: 0, figures: new Map() };
    try {
      const update = decoderOf(channel, 'figures')(payload);
      message = {
        ...message,
        ...update,
        figures: new Map(update.figures.map((figure) => [figure.id, figure])),
      };
    } catch (error) {
      message.fault = messageOf(error);
    }
    this.#messages.set(key, message, { size: Math.min(256 + payload.length, CACHE_BYTES / 4) });
    return message;
  }
}
