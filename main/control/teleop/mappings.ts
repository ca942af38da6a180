import Type from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { isObject, parseJson, valueAt } from '#shared/base/json.ts';
import { declined, messageOf } from '#shared/base/problem.ts';
import {
  confirmedAddress,
  isSameDrive,
  Mapping,
  MAPPING_FORMAT,
  MAPPING_VERSION,
  upgradeMapping,
} from '#shared/control/teleop/mapping.ts';
import { versionedFile } from '../../system/versioned-file.ts';

export function requireMapping(value: unknown): Mapping {
  if (valueAt(value, ['format']) !== MAPPING_FORMAT)
    throw declined('This is not a mapping', { advice: 'Choose a file that the mapping editor exported.' });
  const version = valueAt(value, ['version']);
  if (typeof version === 'number' && version > MAPPING_VERSION)
    throw declined('The mapping is from a newer AWP Studio');
  const found = violations(Mapping, value);
  if (found.length > 0) throw declined('The mapping is invalid', { violations: found });
  return value as Mapping;
}

/** The result is never confirmed, whatever the file says. */
export function importMapping(text: string): Mapping {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    throw declined('The mapping is not JSON', { detail: messageOf(error) });
  }
  const { confirmed, ...mapping } = requireMapping(upgradeMapping(value));
  return mapping;
}

const file = versionedFile(
  'awp-studio.mappings',
  2,
  Type.Object({ kept: Type.Array(Type.Object({ world: Type.String(), mapping: Mapping })) }),
  (value) => {
    if (!isObject(value) || value.version !== 1 || !Array.isArray(value.kept)) return value;
    const kept = value.kept.map((each: unknown) =>
      isObject(each) ? { ...each, mapping: upgradeMapping(each.mapping) } : each,
    );
    return { ...value, version: 2, kept };
  },
);

/** A world's mappings, the last kept first. */
export const keptMappings = async (path: string, worldKey: string): Promise<Mapping[]> =>
  ((await file.read(path))?.kept ?? [])
    .filter(({ world }) => world === worldKey)
    .map(({ mapping }) => mapping);

/** Replaces the world's mapping for the same embodiment, action type and address. */
export async function keepMapping(path: string, worldKey: string, mapping: Mapping): Promise<void> {
  const address = confirmedAddress(requireMapping(mapping));
  await file.update(path, (saved) => {
    const others = (saved?.kept ?? []).filter(
      (each) =>
        each.world !== worldKey ||
        !isSameDrive(each.mapping, mapping) ||
        confirmedAddress(each.mapping) !== address,
    );
    return { kept: [{ world: worldKey, mapping }, ...others] };
  });
}
