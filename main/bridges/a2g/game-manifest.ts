// Reading a game's manifest, and the rules on it that a schema cannot state.
import { hash } from 'node:crypto';
import { isObject } from '#shared/base/json.ts';
import { inFigures } from '#shared/base/limits.ts';
import type { AskedEntity, EntityType, Fields, GameManifest, Request } from './messages.ts';
import { GameManifest as ManifestSchema } from './messages.ts';
import { invalid, misfitOf } from './refusal.ts';

/** Each becomes an AWP action type. A2G's own limits allow this many without slots. */
const MOST_ACTIONS = 1024;

/** `constructor` and `__proto__` are valid names in A2G. */
export const own = <Value>(record: Record<string, Value> | undefined, key: string): Value | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

/** A type without slots is treated as having one, which has no name. */
export const actionsOf = ({ actions = {}, decisions }: EntityType) =>
  (decisions ? Object.entries(decisions) : [[undefined, { actions }] as const]).flatMap(([slot, declared]) =>
    Object.entries(declared.actions).map(([action, label]) => ({ slot, action, label })),
  );

export function legalIn(legal: AskedEntity['legal_actions'], slot: string | undefined): string[] {
  if (Array.isArray(legal)) return slot === undefined ? legal : [];
  return own(legal, slot ?? '') ?? [];
}

/** The fields of a scope and of all above it. */
export function fieldsOfScope({ scopes }: GameManifest, name: string): Fields {
  const [passed, fields] = [new Set<string>(), new Map<string, Fields[string]>()];
  for (let at: string | undefined = name; at !== undefined; at = own(scopes, at)?.parent) {
    const scope = own(scopes, at);
    if (!scope) throw invalid(`The scope ${at} is not declared.`);
    if (passed.has(at)) throw invalid(`The scope ${at} is its own ancestor.`);
    passed.add(at);
    for (const [field, type] of Object.entries(scope.fields ?? {})) {
      if (fields.has(field)) throw invalid(`The field ${field} is declared twice along the scope ${name}.`);
      fields.set(field, type);
    }
  }
  return Object.fromEntries(fields);
}

function checkCache(manifest: GameManifest, name: string, { cache, fields }: EntityType): void {
  for (const key of cache?.key ?? []) {
    const [first = '', second] = key.split('.');
    // A scope's fields may still come in a context update.
    if (first !== 'world' && second !== undefined) continue;
    if (!own(second === undefined ? fields : manifest.world_fields, second ?? first))
      throw invalid(`The cache key ${key} of ${name} is not a declared field.`);
  }
  for (const [key, steps] of Object.entries(cache?.buckets ?? {})) {
    if (!cache?.key.includes(key)) throw invalid(`The buckets ${key} of ${name} are not for a cache key.`);
    if (steps.some((step, index) => step <= (steps[index - 1] ?? -Infinity)))
      throw invalid(`The buckets ${key} of ${name} do not rise.`);
  }
}

export function checkGameManifest(manifest: GameManifest): void {
  const types = Object.entries(manifest.entity_types);
  const count = types.flatMap(([, type]) => actionsOf(type)).length;
  if (count === 0) throw invalid('No entity type has an action.');
  if (count > MOST_ACTIONS)
    throw invalid(`The manifest has ${count} actions, and this bridge takes ${inFigures(MOST_ACTIONS)}.`);
  for (const [name, type] of types) checkCache(manifest, name, type);
  for (const name of Object.keys(manifest.scopes ?? {})) fieldsOfScope(manifest, name);
  for (const [name, { type }] of Object.entries(manifest.profiles ?? {}))
    if (type !== undefined && !own(manifest.entity_types, type))
      throw invalid(`The profile ${name} is for the type ${type}, which is not declared.`);
}

const patched = <Value>(before: Record<string, Value> = {}, change: Record<string, Value | null> = {}) =>
  Object.fromEntries(
    Object.entries({ ...before, ...change }).filter((entry): entry is [string, Value] => entry[1] !== null),
  );

/** The manifest after a context update. It throws if the result is invalid, so an update is all or nothing. */
export function withContext(manifest: GameManifest, { scopes, profiles }: Request<'context'>) {
  const result = {
    ...manifest,
    scopes: patched(manifest.scopes, scopes),
    profiles: patched(manifest.profiles, profiles),
  };
  const misfit = misfitOf(ManifestSchema, result);
  if (misfit) throw invalid(`After this update, ${misfit}`);
  checkGameManifest(result);
  return result;
}

/** Built as text, since an object would put keys such as `10` and `9` in numeric order. */
function sortedJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(sortedJson).join()}]`;
  if (!isObject(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${sortedJson(value[key])}`).join()}}`;
}

export const manifestHash = ({ scopes, profiles, ...rest }: GameManifest) =>
  `sha256:${hash('sha256', sortedJson(rest))}`;
