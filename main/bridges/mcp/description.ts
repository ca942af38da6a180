import { preemptionPolicies } from '#shared/awp/manifest.ts';
import { Common } from '#shared/awp/schemas/common.ts';
import type { ActionType, WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { canonicalId } from '#shared/awp/schemas/registry.ts';
import { pointerKeys, valueAt } from '#shared/base/json.ts';
import { requireOffered } from '../../awp/link/choices.ts';
import { fit, shorten, sizeOf } from './fit.ts';

const SCHEMA_CHARACTERS = 32_000;
const LAYOUT_CHARACTERS = 12_000;
const TEXT_CHARACTERS = 600;
const MAX_LISTED = 128;
const COMMON = `${canonicalId('common')}#`;

function refsIn(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  return Object.entries(schema).flatMap(([key, value]) =>
    key === '$ref' && typeof value === 'string' ? value : refsIn(value),
  );
}

/** What each `$ref` stands for, since an assistant has no way to look one up. */
function definitionsFor(schemas: unknown[], manifest: WorldManifest): Record<string, unknown> {
  const found = new Map<string, unknown>();
  const pending = refsIn(schemas);
  for (const ref of pending) {
    if (found.has(ref) || found.size === MAX_LISTED) continue;
    const [root, pointer] = ref.startsWith(COMMON)
      ? [Common, ref.slice(COMMON.length)]
      : [manifest, ref.slice(1)];
    const definition = pointer.startsWith('/') ? valueAt(root, pointerKeys(pointer)) : undefined;
    if (definition === undefined) continue;
    found.set(ref, definition);
    pending.push(...refsIn(definition));
  }
  const share = sizeOf([...found]) > SCHEMA_CHARACTERS ? SCHEMA_CHARACTERS / found.size : Infinity;
  return Object.fromEntries([...found].map(([ref, definition]) => [ref, fit(definition, share).value]));
}

const brief = (text: string | undefined) => text && shorten(text, TEXT_CHARACTERS);

const describeAction = (declared: ActionType, hasSchema: boolean) => ({
  type: declared.type,
  description: brief(declared.description),
  duration: declared.duration,
  requires_approval: declared.requires_approval ?? false,
  preemption: preemptionPolicies(declared),
  max_duration_ms: declared.max_duration_ms,
  params_schema: hasSchema ? fit(declared.params_schema, SCHEMA_CHARACTERS).value : undefined,
});

/** A manifest as an assistant needs it, and no larger than it can take in. */
export function describeWorld(manifest: WorldManifest, onlyType: string | undefined) {
  const { world, action_schemas, observation_channels, embodiments, safety_policy } = manifest;
  const types = action_schemas.map(({ type }) => type);
  if (onlyType !== undefined) requireOffered('action type', [onlyType], types);
  const wanted = action_schemas.filter(({ type }) => type === (onlyType ?? type));
  const actions = wanted.slice(0, MAX_LISTED);
  const channels = observation_channels.slice(0, MAX_LISTED);
  const schemas = actions.map(({ params_schema }) => params_schema);
  const hasSchemas = actions.length === 1 || sizeOf(schemas) <= SCHEMA_CHARACTERS;
  const isPartial = [wanted, observation_channels, embodiments].some(({ length }) => length > MAX_LISTED);
  return {
    title: shorten(`${world.name} ${world.version}`, TEXT_CHARACTERS),
    modes: manifest.time_models,
    embodiments: embodiments.slice(0, MAX_LISTED).map((embodiment) => ({
      id: embodiment.id,
      kind: shorten(embodiment.kind, TEXT_CHARACTERS),
      description: brief(embodiment.description),
      action_types: embodiment.action_types.slice(0, MAX_LISTED),
      channels: embodiment.channels.slice(0, MAX_LISTED),
      multi_bind_group: embodiment.multi_bind_group,
    })),
    channels: channels.map(({ id, modality, rate_hz, schema }) => ({
      id,
      modality,
      rate_hz,
      schema: fit(schema, LAYOUT_CHARACTERS / channels.length).value,
    })),
    actions: actions.map((declared) => describeAction(declared, hasSchemas)),
    definitions: hasSchemas ? definitionsFor(schemas, manifest) : {},
    safety: fit({ ...safety_policy, audit: undefined }, LAYOUT_CHARACTERS).value,
    notes: [
      !hasSchemas && 'The params schemas are too large to list together. Ask for one with `action_type`.',
      isPartial && `Only the first ${MAX_LISTED} of each list are shown.`,
    ].filter((note) => note !== false),
  };
}
