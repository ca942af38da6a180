import { useRef } from 'react';
import type { FrameView } from '#shared/api/queries.ts';
import { markDrawn } from './frames.ts';
import { query, useWatch } from './query.ts';
import { useSourceInfo } from './source.ts';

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
  const { id } = useSourceInfo();
  const held = useRef<{ identity: string; afterNs: number; items: Item[] }>(undefined);
  const identity = JSON.stringify([channel, limit, key]);
  useWatch(identity, { on: [channel], intervalMs }, async (cursor, isCurrent) => {
    const earlier = cursor === 'live' && held.current?.identity === identity ? held.current : undefined;
    const views = await query(id, 'frames', { channel, limit, afterNs: earlier?.afterNs }, cursor);
    if (!isCurrent()) return;
    const newest = views.at(-1);
    const fresh = views.map(read);
    const items = [...(earlier?.items ?? []), ...fresh].slice(-limit);
    held.current =
      cursor === 'live' ? { identity, afterNs: newest?.timeNs ?? earlier?.afterNs ?? -1, items } : undefined;
    show(items, earlier ? fresh : []);
    if (newest) markDrawn(id, newest);
  });
}
