import { use, useMemo, useRef, useState } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import type { FrameStamp, FrameView } from '#shared/api/queries.ts';
import { findChannel, staleAfterMs } from '#shared/awp/manifest.ts';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import { isPicture } from '#shared/codecs/registry.ts';
import { isDriverChannel } from '#shared/awp/shadow-extension.ts';
import { messageTypeOf } from '#shared/codecs/messages/message-type.ts';
import { PinnedCursorContext } from './panel.ts';
import { query, useQuery, useWatch } from './query.ts';
import { useManifest, useSession, useSource, useSourceInfo } from './source.ts';

/** Below this, staleness is only jitter, and showing it would make a view flicker. */
const MIN_SHOWN_STALE_MS = 250;

const drawn = new Map<SourceId, FrameStamp>();
const drawnByChannel = new Map<string, FrameStamp>();

/** Every view calls this for what it has put on screen; the newest becomes the basis of the next action. */
export function markDrawn(id: SourceId, { channel, sessionId, ts_mono_ns, captureNs }: FrameStamp): void {
  drawnByChannel.set(`${id} ${channel}`, { channel, sessionId, ts_mono_ns, captureNs });
  const newest = drawn.get(id);
  if (newest?.sessionId !== sessionId || ts_mono_ns > newest.ts_mono_ns)
    drawn.set(id, { channel, sessionId, ts_mono_ns, captureNs });
}

/** The frame of one channel that was last put on screen. */
export function drawnOn(
  id: SourceId,
  channel: string,
  sessionId: string | undefined,
): FrameStamp | undefined {
  const last = drawnByChannel.get(`${id} ${channel}`);
  return last?.sessionId === sessionId ? last : undefined;
}

export function newestDrawn(id: SourceId, sessionId: string | undefined): FrameStamp | undefined {
  const newest = drawn.get(id);
  return newest?.sessionId === sessionId ? newest : undefined;
}

/**
 * Hands over the channel's frame at the cursor whenever that is another one, or nothing where there is none.
 * The next frame is not fetched until `show` has resolved. A change of `key` hands the same frame over again.
 */
export function useFrameWatch(
  channel: string,
  intervalMs: number,
  show: (view: FrameView | undefined) => unknown,
  key?: unknown,
  withDeltas = false,
): void {
  const { id } = useSourceInfo();
  const held = useRef({ identity: '', timeNs: -1 });
  const identity = JSON.stringify([channel, key]);
  useWatch(identity, { on: [channel], intervalMs }, async (cursor, isCurrent) => {
    const heldNs = held.current.identity === identity ? held.current.timeNs : undefined;
    const view = await query(id, 'frame', { channel, heldNs, withDeltas }, cursor);
    if (view === 'held' || !isCurrent()) return;
    held.current = { identity, timeNs: view?.timeNs ?? -1 };
    await show(view);
  });
}

/** The channel's frame at the cursor, for a view that React draws. */
export function useFrame(channel: string, intervalMs = 100, withDeltas = false): FrameView | undefined {
  const { id } = useSourceInfo();
  const [view, setView] = useState<FrameView>();
  const show = (next: FrameView | undefined) => {
    setView(next);
    if (next) markDrawn(id, next);
  };
  useFrameWatch(channel, intervalMs, show, undefined, withDeltas);
  return view?.channel === channel ? view : undefined;
}

const laidOut = (channel: Channel, layout: object | undefined) => ({
  ...channel,
  schema: { ...channel.schema, ...layout },
});

/** A channel of the manifest, with the user's own layout keys laid over its `schema`. */
export function useChannel(channelId: string | undefined): Channel | undefined {
  const manifest = useManifest();
  const layout = useSource(({ preferences }) => preferences?.channelLayouts?.[channelId ?? '']);
  return useMemo(() => {
    const channel = manifest && findChannel(manifest, channelId ?? '');
    return channel && laidOut(channel, layout);
  }, [manifest, channelId, layout]);
}

/** The observation channels that show pictures, with those that the user has made videos of. */
export function usePictureChannels(): Channel[] {
  const manifest = useManifest();
  const layouts = useSource(({ preferences }) => preferences?.channelLayouts);
  return useMemo(
    () =>
      (manifest?.observation_channels ?? [])
        .map((each) => laidOut(each, layouts?.[each.id]))
        .filter(isPicture),
    [manifest, layouts],
  );
}

const ENDINGS = { closed: 'Ended', lost: 'Session lost', suspended: 'Disconnected' } as const;

/** Why no more frames are to be expected at the cursor, if none are. The studio's own link is waited for while it redials. */
export function useEnding(): string | undefined {
  const state = useSession()?.state;
  const phase = useSourceInfo().control?.status.phase;
  const isPinned = typeof use(PinnedCursorContext) === 'number';
  const isRunning = isPinned || state === undefined || state === 'ready' || state === 'active';
  return isRunning || (state === 'suspended' && phase === 'resuming') ? undefined : ENDINGS[state];
}

/** Whether a frame of this age is of a channel that should be running, and has fallen behind. */
export function useIsStale(channel: Channel | undefined, ageNs: number | undefined): boolean {
  const session = useSession();
  const isPinned = typeof use(PinnedCursorContext) === 'number';
  const hasEnded = useEnding() !== undefined;
  const manifest = useManifest();
  if (channel && isDriverChannel(manifest, channel.id)) return false;
  // No rate is promised of a topic, so none can fall behind.
  if (!channel || ageNs === undefined || isPinned || hasEnded || messageTypeOf(channel.schema)) return false;
  const grant = session?.channels.find((granted) => granted.channel === channel.id);
  if (!grant || session?.state === 'suspended') return true;
  return ageNs / 1e6 > Math.max(MIN_SHOWN_STALE_MS, staleAfterMs(channel, grant.rate_hz));
}

/** A channel's rate and age at the cursor. Once `isKnown`, no `stats` means that no frame has come. */
export function useChannelHealth(channel: Channel | undefined) {
  const all = useQuery('channels', {}, { on: 'anything', intervalMs: 250 });
  const stats = all?.find((candidate) => candidate.channel === channel?.id);
  return { isKnown: all !== undefined, stats, isStale: useIsStale(channel, stats?.ageNs) };
}

/** The world's channels, with the user's layout keys laid over their schemas. */
export function useLaidOutChannels(): Channel[] {
  const declared = useManifest()?.observation_channels;
  const layouts = useSource(({ preferences }) => preferences?.channelLayouts);
  return useMemo(() => declared?.map((it) => laidOut(it, layouts?.[it.id])) ?? [], [declared, layouts]);
}
