import type { CheckedManifest } from './manifest-check.ts';
import { PROTOCOL_VERSION } from './methods.ts';
import { TimeModel } from './schemas/common.ts';
import { isObject, valueAt } from '../base/json.ts';

const listOf = (value: unknown): unknown[] => [value].flat();
const namesOf = (value: unknown) => listOf(value).filter((name) => typeof name === 'string');
const textOr = (value: unknown, fallback: string) => (typeof value === 'string' ? value : fallback);
const positive = (value: unknown) => (typeof value === 'number' && value > 0 ? value : undefined);

/** The parts of an invalid manifest that probe mode needs, as far as they can be read. It checks no params. */
export function salvageManifest(value: unknown): CheckedManifest {
  const at = (...keys: string[]) => valueAt(value, keys);
  const named = (list: string, key: string) =>
    listOf(at(list))
      .filter(isObject)
      .flatMap((item) => (typeof item[key] === 'string' ? [{ name: item[key], item }] : []));
  const channels = (list: string) =>
    named(list, 'id').map(({ name, item }) => ({
      id: name,
      modality: textOr(item.modality, 'text/event+json'),
      rate_hz: positive(item.rate_hz) ?? null,
      loss_class: item.loss_class === 'latest-wins' ? ('latest-wins' as const) : ('reliable' as const),
      schema: isObject(item.schema) ? item.schema : {},
    }));
  const about = (key: string) => textOr(at('world', key), 'unknown');
  const capabilities = at('capabilities');
  const actions = named('action_schemas', 'type');
  const watchdog_ms = positive(at('safety_policy', 'safe_state', 'watchdog_ms'));
  return {
    manifest: {
      protocol_version: PROTOCOL_VERSION,
      world: { name: about('name'), version: about('version'), vendor: about('vendor') },
      time_models: TimeModel.enum.filter((model) => namesOf(at('time_models')).includes(model)),
      capabilities: Object.fromEntries(
        Object.entries(isObject(capabilities) ? capabilities : {}).map(([name, has]) => [name, has === true]),
      ),
      initial_states: namesOf(at('initial_states')),
      embodiments: named('embodiments', 'id').map(({ name, item }) => ({
        id: name,
        kind: textOr(item.kind, 'unknown'),
        action_types: namesOf(item.action_types),
        channels: namesOf(item.channels),
      })),
      observation_channels: channels('observation_channels'),
      command_channels: channels('command_channels'),
      action_schemas: actions.map(({ name, item }) => ({
        type: name,
        params_schema: {},
        duration: 'extended',
        preemption: 'reject',
        max_abort_ms: positive(item.max_abort_ms),
      })),
      safety_policy: {
        envelopes: [],
        safe_state: watchdog_ms === undefined ? undefined : { behavior: 'hold', watchdog_ms },
      },
    },
    paramsChecks: new Map(actions.map(({ name }) => [name, () => []])),
    unchecked: new Map(),
  };
}
