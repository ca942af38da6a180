import type { WorldManifest } from '../awp/schemas/manifest.ts';
import { LIMITS } from '../base/limits.ts';
import type { RobotBinding } from '../data/robot-binding.ts';
import type { Watch } from '../data/watch.ts';
import { MODEL_LIMITS } from '../robots/model.ts';
import type { Preset, WorldPreferences } from './settings.ts';

/** A world is the same at any address and in any version. */
export const worldKey = ({ world }: WorldManifest) => `${world.vendor}/${world.name}`;

/** A model takes the place of an earlier one of its name, and keeps that one's frame and joints. */
export const withRobot = (robots: RobotBinding[], robot: RobotBinding): RobotBinding[] =>
  [
    ...robots.filter(({ name }) => name !== robot.name),
    { ...robots.find(({ name }) => name === robot.name), ...robot },
  ].slice(-MODEL_LIMITS.robots);

/** Names only what changes, so that one tab or window never undoes another's change. `null` removes. */
export interface PreferencesPatch {
  /** Each replaces the preset of its name. */
  presets?: Preset[];
  removedPreset?: string;
  layouts?: Record<string, Record<string, unknown> | null>;
  /** By channel, and then by key. */
  channelLayouts?: Record<string, Record<string, unknown>>;
  /** All of them. */
  robots?: RobotBinding[];
  /** By the name that each has had so far. */
  watches?: Record<string, Watch | null>;
  episodeGoal?: number;
}

const patched = <Value>(before: Record<string, Value> | undefined, patch: Record<string, Value | null>) =>
  Object.fromEntries(
    Object.entries({ ...before, ...patch }).filter((entry): entry is [string, Value] => entry[1] !== null),
  );

export function patchPreferences(
  before: WorldPreferences | undefined,
  patch: PreferencesPatch,
): WorldPreferences {
  const { presets = [], removedPreset, layouts, channelLayouts = {}, robots, watches, episodeGoal } = patch;
  const after = { ...before, ...(robots && { robots }), ...(episodeGoal && { episodeGoal }) };
  const replaced = [removedPreset, ...presets.map(({ name }) => name)];
  if (presets.length > 0 || removedPreset !== undefined)
    after.presets = [...(after.presets ?? []).filter(({ name }) => !replaced.includes(name)), ...presets];
  if (watches) {
    const byName = new Map([
      ...(after.watches ?? []).map((watch) => [watch.name, watch] as const),
      ...Object.entries(watches),
    ]);
    after.watches = [...byName.values()].filter((watch) => watch !== null).slice(0, LIMITS.watches);
  }
  if (layouts) after.layouts = patched(after.layouts, layouts);
  for (const [channel, keys] of Object.entries(channelLayouts))
    after.channelLayouts = {
      ...after.channelLayouts,
      [channel]: patched(after.channelLayouts?.[channel], keys),
    };
  return after;
}
