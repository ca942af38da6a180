import { preemptionPolicies } from '../awp/manifest.ts';
import type { WorldManifest } from '../awp/schemas/manifest.ts';
import { isObject } from '../base/json.ts';

export interface ManifestChange {
  /** Lists are keyed by `id` or `type`, as in `observation_channels › camera › rate_hz`. */
  path: string[];
  before?: unknown;
  after?: unknown;
}

/** Lists whose order means nothing. That of `time_models` and `preemption` gives the default. */
const SETS = new Set(['action_types', 'channels', 'redact_paths', 'required', 'enum', 'fields', 'type']);

/** A repeated key is numbered, so that neither item hides the other. */
function keyed<Item>(items: Item[], keyOf: (item: Item) => string): Record<string, Item> {
  const counts = new Map<string, number>();
  return Object.fromEntries(
    items.map((item) => {
      const key = keyOf(item);
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      return [count > 1 ? `${key} (${count})` : key, item];
    }),
  );
}

/** Keys the lists by name, so that an inserted channel reads as one change and not as all that follow it. */
const comparable = (manifest: WorldManifest) => ({
  ...manifest,
  capabilities: manifest.capabilities ?? {},
  embodiments: keyed(manifest.embodiments, ({ id }) => id),
  observation_channels: keyed(manifest.observation_channels, ({ id }) => id),
  command_channels: keyed(manifest.command_channels ?? [], ({ id }) => id),
  action_schemas: keyed(
    manifest.action_schemas.map((declared) => ({ ...declared, preemption: preemptionPolicies(declared) })),
    ({ type }) => type,
  ),
  safety_policy: {
    ...manifest.safety_policy,
    envelopes: keyed(manifest.safety_policy.envelopes, ({ embodiment }) => embodiment),
  },
});

const isPlainList = (value: unknown): value is unknown[] =>
  Array.isArray(value) && value.every((item) => typeof item !== 'object' || item === null);

function* changesOf(before: unknown, after: unknown, path: string[]): Generator<ManifestChange> {
  if (isPlainList(before) && isPlainList(after)) {
    const isSet = SETS.has(path.at(-1) ?? '');
    const textOf = (list: unknown[]) =>
      JSON.stringify(isSet ? list.map((item) => JSON.stringify(item)).sort() : list);
    if (textOf(before) !== textOf(after)) yield { path, before, after };
  } else if ([before, after].every(isObject) || [before, after].every(Array.isArray)) {
    const [was, is] = [before, after].map(
      (value) => new Map<string, unknown>(Object.entries(value as object)),
    );
    for (const key of new Set([...(was?.keys() ?? []), ...(is?.keys() ?? [])]))
      yield* changesOf(was?.get(key), is?.get(key), [...path, key]);
  } else if (before !== after) yield { path, before, after };
}

export const manifestChanges = (before: WorldManifest, after: WorldManifest): ManifestChange[] => [
  ...changesOf(comparable(before), comparable(after), []),
];
