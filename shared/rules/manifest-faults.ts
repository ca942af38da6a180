import { findActionType, preemptionPolicies } from '../awp/manifest.ts';
import type { WorldManifest } from '../awp/schemas/manifest.ts';
import { error, warning, type Fault } from './rule.ts';

const DEFINED_TWICE = warning(
  'AWP-MAN-001',
  'The manifest defines a name twice',
  'Give each embodiment, channel and action type a name of its own.',
);
const UNUSABLE_ENVELOPE = error(
  'AWP-ENV-001',
  'An envelope cannot be enforced',
  'Name an embodiment of the manifest, and give aabb_m as [[min x, y, z], [max x, y, z]].',
);
const INPUT_CHUNK = error(
  'AWP-GAM-001',
  'input_chunk is not declared as the game profile requires',
  'Declare it extended, with the policy replace, in the concurrency group input.',
);

function* repeatedNames(manifest: WorldManifest): Generator<Fault> {
  const { embodiments, observation_channels, command_channels = [], action_schemas } = manifest;
  const names = [
    ...embodiments.map(({ id }) => `the embodiment “${id}”`),
    ...[...observation_channels, ...command_channels].map(({ id }) => `the channel “${id}”`),
    ...action_schemas.map(({ type }) => `the action type “${type}”`),
  ];
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) yield [DEFINED_TWICE, `It is ${name}.`];
    seen.add(name);
  }
}

/** What can be wrong with a manifest that fits its schema. */
export function* manifestFaults(manifest: WorldManifest): Generator<Fault> {
  yield* repeatedNames(manifest);
  const embodiments = new Set(manifest.embodiments.map(({ id }) => id));
  for (const { embodiment, spatial } of manifest.safety_policy.envelopes) {
    if (!embodiments.has(embodiment)) yield [UNUSABLE_ENVELOPE, `There is no embodiment “${embodiment}”.`];
    if (spatial?.aabb_m[0].some((least, axis) => least > (spatial.aabb_m[1][axis] ?? least)))
      yield [UNUSABLE_ENVELOPE, `The box of “${embodiment}” has a minimum above its maximum.`];
  }
  const chunk = findActionType(manifest, 'input_chunk');
  if (!chunk) return;
  if (chunk.duration !== 'extended') yield [INPUT_CHUNK, `It is ${chunk.duration}.`];
  if (!preemptionPolicies(chunk).includes('replace')) yield [INPUT_CHUNK, 'It does not offer replace.'];
  if (chunk.concurrency_group !== 'input') yield [INPUT_CHUNK, 'It is not in the group input.'];
}
