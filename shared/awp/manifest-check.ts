// Compiles schemas, so it runs in the engine and never in the window.
import { isObject, toPointer, valueAt } from '../base/json.ts';
import { LimitError, LIMITS } from '../base/limits.ts';
import { messageOf, type Violation } from '../base/problem.ts';
import { PROTOCOL_VERSION } from './methods.ts';
import type { WorldManifest } from './schemas/manifest.ts';
import { conforms, foreignSchemaCompiler, violations } from './validation.ts';

export interface CheckedManifest {
  manifest: WorldManifest;
  /** What is wrong with an action's params, by action type. */
  paramsChecks: Map<string, (params: unknown) => Violation[]>;
  /** Why an action type's schema is past a limit. Its params are left to the world to judge. */
  unchecked: Map<string, string>;
}

type Verdict = CheckedManifest | { violations: Violation[] };

function itemsAt(root: unknown, ...keys: (string | number)[]): unknown[] {
  const items = valueAt(root, keys);
  return Array.isArray(items) ? items : [];
}

/** Names that are cited and not defined (AWP-MAN-001). */
function danglingNames(manifest: unknown): Violation[] {
  const namesOf = (list: string, key: string) => itemsAt(manifest, list).map((item) => valueAt(item, [key]));
  const actionTypes = new Set(namesOf('action_schemas', 'type'));
  const commandChannels = new Set(namesOf('command_channels', 'id'));
  const channels = new Set([...namesOf('observation_channels', 'id'), ...commandChannels]);

  const found: Violation[] = [];
  const cite = (keys: (string | number)[], defined: Set<unknown>, what: string) => {
    if (found.length >= LIMITS.listedViolations) return;
    const name = valueAt(manifest, keys);
    if (typeof name !== 'string' || defined.has(name)) return;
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
  for (const index of itemsAt(manifest, 'action_schemas').keys()) {
    cite(['action_schemas', index, 'command_channel'], commandChannels, 'the command channel');
  }
  return found;
}

/** A check that gives up, on its budget or on the stack, objects to nothing: the world has the last word. */
export const unlessTooCostly =
  (check: (value: unknown) => Violation[]) =>
  (value: unknown): Violation[] => {
    try {
      return check(value);
    } catch (error) {
      if (error instanceof RangeError) return [];
      throw error;
    }
  };

/** Each check reads what it can, so one fault hides no other. It yields where other work may have a turn. */
function* judge(value: unknown): Generator<void, Verdict> {
  yield;
  const found = [...violations('world-manifest', value), ...danglingNames(value)];

  const version = valueAt(value, ['protocol_version']);
  if (typeof version === 'string' && version !== PROTOCOL_VERSION) {
    found.push({ path: '/protocol_version', message: `must be “${PROTOCOL_VERSION}”, the version offered` });
  }

  const $defs = valueAt(value, ['$defs']);
  const compile = foreignSchemaCompiler(isObject($defs) ? { $defs } : {});
  const paramsChecks: CheckedManifest['paramsChecks'] = new Map();
  const unchecked: CheckedManifest['unchecked'] = new Map();
  for (const [index, declared] of itemsAt(value, 'action_schemas').entries()) {
    if (found.length >= LIMITS.listedViolations) break;
    const path = `/action_schemas/${index}/params_schema`;
    const schema = valueAt(declared, ['params_schema']);
    const type = valueAt(declared, ['type']);
    const name = typeof type === 'string' ? type : '';
    const isReported = found.some((violation) => violation.path.startsWith(path));
    if (isReported || !(isObject(schema) || typeof schema === 'boolean')) continue;
    yield;
    try {
      const check = compile(schema);
      yield;
      check({}); // A schema that is only a reference to itself compiles, and fails when run.
      paramsChecks.set(name, unlessTooCostly(check));
    } catch (error) {
      if (error instanceof LimitError) {
        unchecked.set(name, error.message);
        paramsChecks.set(name, () => []);
      } else {
        found.push({ path, message: `cannot be compiled: ${messageOf(error)}` });
      }
    }
  }

  yield;
  return found.length === 0 && conforms('world-manifest', value)
    ? { manifest: value, paramsChecks, unchecked }
    : { violations: found };
}

/** Judges a world manifest (AWP-AGT-002). */
export function checkManifest(value: unknown): Verdict {
  const judging = judge(value);
  for (;;) {
    const step = judging.next();
    if (step.done) return step.value;
  }
}

/** As `checkManifest`, for the thread that carries heartbeats: it awaits `pause` between schemas. */
export async function checkManifestInTurns(value: unknown, pause: () => Promise<unknown>): Promise<Verdict> {
  const judging = judge(value);
  for (;;) {
    const step = judging.next();
    if (step.done) return step.value;
    await pause();
  }
}
