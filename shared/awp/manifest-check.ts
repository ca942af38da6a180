// Compiles schemas, so it runs in the engine and never in the window.
import { isObject, toPointer, valueAt } from '../json.ts';
import { messageOf, type Violation } from '../problem.ts';
import { PROTOCOL_VERSION } from './methods.ts';
import type { WorldManifest } from './schemas/manifest.ts';
import { conforms, foreignSchemaCompiler, violations } from './validation.ts';

export interface CheckedManifest {
  manifest: WorldManifest;
  /** What is wrong with an action's params, by action type. */
  paramsChecks: Map<string, (params: unknown) => Violation[]>;
}

function itemsAt(root: unknown, ...keys: (string | number)[]): unknown[] {
  const items = valueAt(root, keys);
  return Array.isArray(items) ? items : [];
}

/** Names that are cited and not defined (AWP-MAN-001). */
function danglingNames(manifest: unknown): Violation[] {
  const namesOf = (list: string, key: string) => itemsAt(manifest, list).map((item) => valueAt(item, [key]));
  const actionTypes = namesOf('action_schemas', 'type');
  const commandChannels = namesOf('command_channels', 'id');
  const channels = [...namesOf('observation_channels', 'id'), ...commandChannels];

  const found: Violation[] = [];
  const cite = (keys: (string | number)[], defined: unknown[], what: string) => {
    const name = valueAt(manifest, keys);
    if (typeof name !== 'string' || defined.includes(name)) return;
    found.push({ path: toPointer(keys), message: `names ${what} “${name}”, which is not defined` });
  };
  itemsAt(manifest, 'embodiments').forEach((embodiment, index) => {
    for (const at of itemsAt(embodiment, 'action_types').keys()) {
      cite(['embodiments', index, 'action_types', at], actionTypes, 'the action type');
    }
    for (const at of itemsAt(embodiment, 'channels').keys()) {
      cite(['embodiments', index, 'channels', at], channels, 'the channel');
    }
  });
  for (const index of actionTypes.keys()) {
    cite(['action_schemas', index, 'command_channel'], commandChannels, 'the command channel');
  }
  return found;
}

/** Judges a world manifest (AWP-AGT-002). Each check reads what it can, so one fault hides no other. */
export function checkManifest(value: unknown): CheckedManifest | { violations: Violation[] } {
  const found = [...violations('world-manifest', value), ...danglingNames(value)];

  const version = valueAt(value, ['protocol_version']);
  if (typeof version === 'string' && version !== PROTOCOL_VERSION) {
    found.push({ path: '/protocol_version', message: `must be “${PROTOCOL_VERSION}”, the version offered` });
  }

  const $defs = valueAt(value, ['$defs']);
  const compile = foreignSchemaCompiler(isObject($defs) ? { $defs } : {});
  const paramsChecks: CheckedManifest['paramsChecks'] = new Map();
  itemsAt(value, 'action_schemas').forEach((declared, index) => {
    const path = `/action_schemas/${index}/params_schema`;
    const schema = valueAt(declared, ['params_schema']);
    const isReported = found.some((violation) => violation.path.startsWith(path));
    if (isReported || !(isObject(schema) || typeof schema === 'boolean')) return;
    try {
      const check = compile(schema);
      check({}); // A schema that is only a reference to itself compiles, and fails when run.
      paramsChecks.set(String(valueAt(declared, ['type'])), check);
    } catch (error) {
      found.push({ path, message: `cannot be compiled: ${messageOf(error)}` });
    }
  });

  return found.length === 0 && conforms('world-manifest', value)
    ? { manifest: value, paramsChecks }
    : { violations: found };
}
