import type { SourceId } from '#shared/api/engine.ts';
import type { WorldPreferences } from '#shared/api/settings.ts';
import { patchPreferences, worldKey, type PreferencesPatch } from '#shared/api/preferences.ts';
import { engine } from './engine.ts';
import { patchSource, sourceState, useSources } from './source.ts';
import { attempt, useStudio } from './studio.ts';

let patchesSent = 0;

/** Every tab of a world has the same preferences. */
function update(key: string, change: (before: WorldPreferences | undefined) => WorldPreferences): void {
  for (const [id, { world, preferences }] of Object.entries(useSources.getState())) {
    if (!world || worldKey(world.manifest) !== key) continue;
    const changed = change(preferences);
    if (JSON.stringify(changed) !== JSON.stringify(preferences)) patchSource(id, { preferences: changed });
  }
}

export function savePreferences(id: SourceId, patch: PreferencesPatch): void {
  const { world } = sourceState(id);
  if (!world) return;
  const key = worldKey(world.manifest);
  patchesSent += 1;
  update(key, (before) => patchPreferences(before, patch));
  attempt(engine.setPreferences(key, patch));
}

/** Sets or, with `undefined`, clears keys of how a channel's payload is laid out. */
export function saveChannelLayout(id: SourceId, channel: string, change: Record<string, unknown>): void {
  const keys = Object.entries(change).map(([key, value]) => [key, value ?? null] as const);
  savePreferences(id, { channelLayouts: { [channel]: Object.fromEntries(keys) } });
}

/** An answer from before a patch of this window's is dropped, since that patch brings a revision of its own. */
async function refresh(key: string): Promise<void> {
  const sentBefore = patchesSent;
  const saved = await engine.preferences(key);
  if (patchesSent === sentBefore) update(key, () => saved);
}

useStudio.subscribe(({ engine: now }, { engine: before }) => {
  if (now?.settingsRevision === before?.settingsRevision) return;
  const keys = Object.values(useSources.getState()).flatMap(({ world }) =>
    world ? worldKey(world.manifest) : [],
  );
  for (const key of new Set(keys)) attempt(refresh(key));
});
