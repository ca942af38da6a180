import { findActionType } from '../../awp/manifest.ts';
import type { WorldManifest } from '../../awp/schemas/manifest.ts';
import { isObject, valueAt } from '../../base/json.ts';

/** An action type sets a gripper's opening if it has `grip` in its name, and one param. Returns that. */
export function gripParam(
  manifest: WorldManifest,
  type: string,
): { key: string; schema: unknown } | undefined {
  const properties =
    /grip/i.test(type) && valueAt(findActionType(manifest, type)?.params_schema, ['properties']);
  const [first, ...others] = isObject(properties) ? Object.entries(properties) : [];
  return first && others.length === 0 ? { key: first[0], schema: first[1] } : undefined;
}
