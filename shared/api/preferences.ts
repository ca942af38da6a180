import type { Preset, WorldPreferences } from './settings.ts';

/** Names only what changes, so that one tab or window never undoes another's change. `null` removes. */
export interface PreferencesPatch {
  /** Each replaces the preset of its name. */
  presets?: Preset[];
  removedPreset?: string;
  layouts?: Record<string, Record<string, unknown> | null>;
  /** By channel, and then by key. */
  channelLayouts?: Record<string, Record<string, unknown>>;
}

const patched = <Value>(before: Record<string, Value> | undefined, patch: Record<string, Value | null>) =>
  Object.fromEntries(
    Object.entries({ ...before, ...patch }).filter((entry): entry is [string, Value] => entry[1] !== null),
  );

export function patchPreferences(
  before: WorldPreferences | undefined,
  patch: PreferencesPatch,
): WorldPreferences {
  const { presets = [], removedPreset, layouts, channelLayouts = {} } = patch;
  const after = { ...before };
  const replaced = [removedPreset, ...presets.map(({ name }) => name)];
  if (presets.length > 0 || removedPreset !== undefined)
    after.presets = [...(after.presets ?? []).filter(({ name }) => !replaced.includes(name)), ...presets];
  if (layouts) after.layouts = patched(after.layouts, layouts);
  for (const [channel, keys] of Object.entries(channelLayouts))
    after.channelLayouts = {
      ...after.channelLayouts,
      [channel]: patched(after.channelLayouts?.[channel], keys),
    };
  return after;
}
