import { useRef } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import { isForeign } from '#shared/data/file-status.ts';
import { markDrawn } from './frames.ts';
import { query, useWatch } from './query.ts';
import { useSourceInfo } from './source.ts';

/** In another program's file each frame may cost a whole chunk, so older ones are fetched between other queries. */
const PAGE_FRAMES = 200;

interface Held<Item> {
  identity: string;
  afterNs: number;
  /** Set while older frames are yet to be fetched. */
  olderUntilNs: number | undefined;
  items: Item[];
}

interface RecentFrames<Item> {
  channel: string;
  limit: number;
  intervalMs: number;
  /** A change of `key` reads every frame again. */
  key?: unknown;
  read: (view: FrameView) => Item;
  /** `added` are the items that have just arrived live, at the end of `items`. */
  show: (items: Item[], added: Item[]) => void;
}

/** The last frames of a channel up to the cursor. While live, only the new ones are fetched and read. */
export function useRecentFrames<Item>({
  channel,
  limit,
  intervalMs,
  key,
  read,
  show,
}: RecentFrames<Item>): void {
  const { id, file } = useSourceInfo();
  const held = useRef<Held<Item>>(undefined);
  const identity = JSON.stringify([channel, limit, key]);
  const isPaged = isForeign(file);
  const pageLimit = isPaged ? Math.min(limit, PAGE_FRAMES) : limit;
  useWatch(identity, { on: [channel], intervalMs }, async (cursor, isCurrent) => {
    const isKept = cursor === 'live' || (isPaged && cursor >= (held.current?.afterNs ?? Infinity));
    let earlier = isKept && held.current?.identity === identity ? held.current : undefined;
    const views = await query(id, 'frames', { channel, limit: pageLimit, afterNs: earlier?.afterNs }, cursor);
    const untilOf = (page: FrameView[]) =>
      isPaged && page[0] && page.length === pageLimit ? page[0].timeNs - 1 : undefined;
    // There may be more between a full page and what was held.
    if (untilOf(views) !== undefined) earlier = undefined;
    const untilNs = earlier && earlier.items.length < limit ? earlier.olderUntilNs : undefined;
    const older =
      untilNs === undefined ? [] : await query(id, 'frames', { channel, limit: pageLimit }, untilNs);
    if (!isCurrent()) return false;
    const [newest, fresh] = [views.at(-1), views.map(read)];
    const items = [...older.map(read), ...(earlier?.items ?? []), ...fresh].slice(-limit);
    const [afterNs, olderUntilNs] = [
      newest?.timeNs ?? earlier?.afterNs ?? -1,
      untilOf(earlier ? older : views),
    ];
    held.current = cursor === 'live' || isPaged ? { identity, afterNs, olderUntilNs, items } : undefined;
    show(items, earlier && !isPaged ? fresh : []);
    if (newest) markDrawn(id, newest);
    return olderUntilNs !== undefined && items.length < limit;
  });
}
