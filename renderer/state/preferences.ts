import type { SourceId } from '#shared/api/engine.ts';
import type { WorldPreferences } from '#shared/api/settings.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { engine } from './engine.ts';
import { patchSource, sourceState } from './source.ts';
import { attempt } from './studio.ts';

/** A world is the same at any address and in any version. */
export const worldKey = ({ world }: WorldManifest) => `${world.vendor}/${world.name}`;

export function savePreferences(id: SourceId, change: WorldPreferences): void {
  const { world, preferences } = sourceState(id);
  if (!world) return;
  patchSource(id, { preferences: { ...preferences, ...change } });
  attempt(engine.setPreferences(worldKey(world.manifest), change));
}

/** Sets or, with `undefined`, clears keys of how a channel's payload is laid out. */
export function saveChannelLayout(id: SourceId, channel: string, change: Record<string, unknown>): void {
  const layouts = sourceState(id).preferences?.channelLayouts;
  const entries = Object.entries({ ...layouts?.[channel], ...change }).filter(
    ([, value]) => value !== undefined,
  );
  savePreferences(id, { channelLayouts: { ...layouts, [channel]: Object.fromEntries(entries) } });
}
