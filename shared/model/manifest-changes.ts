import diff from 'microdiff';
import type { WorldManifest } from '../awp/schemas/manifest.ts';

export interface ManifestChange {
  /** Lists are keyed by `id` or `type`, as in `observation_channels › camera › rate_hz`. */
  path: string[];
  before?: unknown;
  after?: unknown;
}

const keyed = <Item>(items: Item[], keyOf: (item: Item) => string) =>
  Object.fromEntries(items.map((item) => [keyOf(item), item]));

/** Keys the lists by name, so that an inserted channel reads as one change and not as all that follow it. */
const comparable = (manifest: WorldManifest) => ({
  ...manifest,
  embodiments: keyed(manifest.embodiments, ({ id }) => id),
  observation_channels: keyed(manifest.observation_channels, ({ id }) => id),
  command_channels: keyed(manifest.command_channels ?? [], ({ id }) => id),
  action_schemas: keyed(manifest.action_schemas, ({ type }) => type),
});

export function manifestChanges(before: WorldManifest, after: WorldManifest): ManifestChange[] {
  return diff(comparable(before), comparable(after), { cyclesFix: false }).map((change) => ({
    path: change.path.map(String),
    before: change.type === 'CREATE' ? undefined : (change.oldValue as unknown),
    after: change.type === 'REMOVE' ? undefined : (change.value as unknown),
  }));
}
