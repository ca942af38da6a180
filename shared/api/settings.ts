// What users keep between launches. Changing a shape here needs a new version and a migration.
import Type, { type Static } from 'typebox';
import { AnyObject, Count, PreemptionPolicy, TimeModel } from '../awp/schemas/common.ts';
import { Subscription } from '../awp/schemas/session.ts';
import { PadLayout } from '../control/teleop/pad-layout.ts';
import { RobotBinding } from '../data/robot-binding.ts';
import { Watch } from '../data/watch.ts';
import { MIN_BUDGET_BYTES } from './recordings.ts';

const { Optional } = Type;

export const SETTINGS_VERSION = 1;

const Theme = Type.Enum(['system', 'dark', 'light']);
export type Theme = Static<typeof Theme>;

const SavedWorld = Type.Object({
  url: Type.String(),
  name: Type.String(),
  caFile: Optional(Type.String()),
  certFile: Optional(Type.String()),
  keyFile: Optional(Type.String()),
  allowCleartextToken: Optional(Type.Boolean()),
  /** The bearer, encrypted by the operating system's keychain. */
  sealedToken: Optional(Type.String()),
  /** What was chosen last time. Admin grants are exclusive, so they are never remembered. */
  choices: Type.Object({
    mode: TimeModel,
    embodiments: Type.Array(Type.String()),
    subscribe: Type.Array(Subscription),
  }),
  openedAt: Type.String(),
});
export type SavedWorld = Static<typeof SavedWorld>;

const Preset = Type.Object({
  name: Type.String(),
  type: Type.String(),
  params: AnyObject,
  embodiment_id: Optional(Type.String()),
  preempt: Optional(PreemptionPolicy),
  deadline_ms: Optional(Count),
});
export type Preset = Static<typeof Preset>;

const byName = <Value>(value: object) =>
  Type.Unsafe<Record<string, Value>>({ type: 'object', additionalProperties: value });

const WorldPreferences = Type.Object({
  presets: Optional(Type.Array(Preset)),
  /** By workspace. The window checks a layout when it loads one. */
  layouts: Optional(byName<Record<string, unknown>>(AnyObject)),
  /** By channel: keys laid over its `schema`, where the protocol leaves the payload's layout open. */
  channelLayouts: Optional(byName<Record<string, unknown>>(AnyObject)),
  robots: Optional(Type.Array(RobotBinding)),
  watches: Optional(Type.Array(Watch)),
  /** How many successful demonstrations the operator means to record. */
  episodeGoal: Optional(Type.Number({ minimum: 1 })),
  /** By address: a program and its arguments, which pass a transfer token to an agent. */
  handBackCommands: Optional(byName<string>(Type.String())),
  /** The one last run at any address. Elsewhere it is only offered. */
  handBackCommand: Optional(Type.String()),
});
export type WorldPreferences = Static<typeof WorldPreferences>;

const RecentFile = Type.Object({ path: Type.String(), openedAt: Type.String() });
export type RecentFile = Static<typeof RecentFile>;

export const SettingsFile = Type.Object({
  version: Type.Literal(SETTINGS_VERSION),
  theme: Theme,
  savedWorlds: Type.Array(SavedWorld),
  recentFiles: Optional(Type.Array(RecentFile)),
  /** The disk space that unkept recordings may take. */
  budgetBytes: Optional(Type.Number({ minimum: MIN_BUDGET_BYTES })),
  /** The name that decisions are recorded under. */
  operator: Optional(Type.String()),
  hasSound: Optional(Type.Boolean()),
  /** By URL, encrypted by the operating system's keychain. */
  approverTokens: Optional(byName<string>(Type.String())),
  /** The AWCP executor that was last sent a review. */
  reviewExecutor: Optional(Type.String()),
  /** By the gamepad's name. */
  padLayouts: Optional(byName<PadLayout>(PadLayout)),
  /** The device that is read, by its `padName`, or `none`. */
  chosenPad: Optional(Type.String()),
  /** By `worldKey`. */
  preferences: byName<WorldPreferences>(WorldPreferences),
});
export type SettingsFile = Static<typeof SettingsFile>;
