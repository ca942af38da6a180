// A first mapping, guessed from a manifest. AWP does not say what a field means, so the user confirms it.
import { isPicture, mayHaveValues, roleOf } from '../../codecs/registry.ts';
import { takesSetpoints } from '../../awp/tables/modalities.ts';
import type { Axis } from './input-sample.ts';
import { findActionType } from '../../awp/manifest.ts';
import type { Channel, Embodiment, WorldManifest } from '../../awp/schemas/manifest.ts';
import { unitAt } from '../../awp/units.ts';
import { isObject, numberAt, toPointer, valueAt } from '../../base/json.ts';
import { SCREEN_DEADMAN } from './input.ts';
import {
  commandChannelOf,
  INPUT_CHUNK,
  MAPPING_FORMAT,
  MAPPING_VERSION,
  MAX_VECTOR_LENGTH,
  type ActionButton,
  type FieldMapping,
  type Mapping,
} from './mapping.ts';

const RESPONSE = { deadZone: 0.12, curve: 1.5 };
/** For a field with no declared limit, in its own unit. */
const CAUTIOUS_SCALE = 0.2;
const RESTS_AT_ZERO = ['m/s', 'rad/s', 'N', 'N·m'];

/** Forward, left and up are positive (AWP-UNI-002), and on a stick each of those is negative. */
const CONTROLS: { axis: Axis; positive: string[]; negative: string[] }[] = [
  { axis: 'left_y', positive: ['KeyW', 'ArrowUp'], negative: ['KeyS', 'ArrowDown'] },
  { axis: 'left_x', positive: ['KeyA', 'ArrowLeft'], negative: ['KeyD', 'ArrowRight'] },
  { axis: 'right_y', positive: ['KeyE'], negative: ['KeyQ'] },
  { axis: 'right_x', positive: ['KeyJ'], negative: ['KeyL'] },
];

/** The top-level keys of a channel's payload, in either style of schema. */
export function fieldNames({ schema: { fields, properties } }: Channel): string[] {
  if (Array.isArray(fields)) return fields.filter((name) => typeof name === 'string');
  return isObject(properties) ? Object.keys(properties) : [];
}

/** Nothing for a scalar. A bare list gives no lengths, so a joint count or a frame has to. */
function lengthOf({ schema }: Channel, name: string): number | undefined {
  const declared = valueAt(schema, ['properties', name]);
  if (declared === undefined)
    return numberAt(schema, 'joints') ?? ('frame' in schema && unitAt([name]) ? 3 : undefined);
  return valueAt(declared, ['type']) === 'array'
    ? (numberAt(declared, 'minItems') ?? numberAt(declared, 'maxItems') ?? 3)
    : undefined;
}

function proposeFields(manifest: WorldManifest, embodiment: Embodiment, channel: Channel): FieldMapping[] {
  const envelope = manifest.safety_policy.envelopes.find((each) => each.embodiment === embodiment.id);
  const readable = manifest.observation_channels.filter(
    (each) => embodiment.channels.includes(each.id) && mayHaveValues(each),
  );
  const fields = fieldNames(channel).flatMap((field) => {
    const declared = valueAt(channel.schema, ['properties', field]);
    const length = lengthOf(channel, field);
    const element = length === undefined ? declared : valueAt(declared, ['items']);
    if ((valueAt(element, ['type']) ?? 'number') !== 'number') return [];
    const unit = unitAt([field]) ?? '';
    // Zero is no safe guess for a field of unknown meaning; as a position it cannot be armed unmeasured.
    const kind =
      RESTS_AT_ZERO.includes(unit) || channel.schema.control === 'velocity' ? 'velocity' : 'position';
    const [min, max] = [numberAt(element, 'minimum'), numberAt(element, 'maximum')];
    const limit = max ?? (unit === 'm/s' ? envelope?.max_velocity_mps : undefined);
    const scale = kind === 'velocity' && limit !== undefined && limit > 0 ? limit : CAUTIOUS_SCALE;
    const reported = field.replace(/(^|_)(target|cmd|desired)_/, '$1');
    const source = readable.find((each) => fieldNames(each).includes(reported));
    const indexes =
      length === undefined
        ? [undefined]
        : Array.from({ length: Math.min(length, MAX_VECTOR_LENGTH) }, (_, at) => at);
    return indexes.map((index) => {
      const measured = source && {
        channel: source.id,
        path: toPointer(index === undefined ? [reported] : [reported, index]),
      };
      return { field, index, kind, scale, min, max, measured, ...RESPONSE } as const;
    });
  });
  return fields.map((field, at) => ({
    ...field,
    invert: true,
    positive: [],
    negative: [],
    ...controlAt(at),
  }));
}

/** A field that the user adds. As a position it cannot be armed until it is measured, or made a velocity. */
export const blankField = (field: string): FieldMapping => ({
  field,
  kind: RESTS_AT_ZERO.includes(unitAt([field]) ?? '') ? 'velocity' : 'position',
  invert: false,
  positive: [],
  negative: [],
  scale: CAUTIOUS_SCALE,
  ...RESPONSE,
});

function controlAt(at: number) {
  const control = CONTROLS[at];
  return control && { axis: control.axis, positive: [...control.positive], negative: [...control.negative] };
}

/** Close and open, for a gripper whose action takes one bounded number. */
function proposeGripper(manifest: WorldManifest, driven: Embodiment): ActionButton[] {
  const group = driven.multi_bind_group;
  const reachable = manifest.embodiments.filter(
    (each) => each === driven || (group !== undefined && each.multi_bind_group === group),
  );
  for (const { id: embodiment, action_types } of reachable) {
    for (const type of action_types.filter((name) => /grip/i.test(name))) {
      const properties = valueAt(findActionType(manifest, type)?.params_schema, ['properties']);
      const [key, ...others] = isObject(properties) ? Object.keys(properties) : [];
      if (key === undefined || others.length > 0) continue;
      const [closed, open] = [numberAt(properties, key, 'minimum'), numberAt(properties, key, 'maximum')];
      if (closed === undefined || open === undefined) continue;
      return [
        { buttons: ['GamepadSouth', 'KeyC'], embodiment, type, params: { [key]: closed } },
        { buttons: ['GamepadNorth', 'KeyO'], embodiment, type, params: { [key]: open } },
      ];
    }
  }
  return [];
}

/** One for each way in which the embodiment can be driven, command channels first. */
export function proposeMappings(
  manifest: WorldManifest,
  embodimentId: string,
  isLockstep: boolean,
): Mapping[] {
  const embodiment = manifest.embodiments.find(({ id }) => id === embodimentId);
  const views = manifest.observation_channels.filter(({ id }) => embodiment?.channels.includes(id));
  // A reserved channel, such as the transforms, is the last resort.
  const own = views.filter(({ id }) => !id.startsWith('awp.'));
  const view = own.find(isPicture) ?? own.find((channel) => roleOf(channel) === 'proprioception') ?? views[0];
  if (!embodiment || !view) return [];
  const propose = (type: string, fields: FieldMapping[]): Mapping => ({
    format: MAPPING_FORMAT,
    version: MAPPING_VERSION,
    embodiment: embodiment.id,
    type,
    params: {},
    fields,
    chunk: { ...RESPONSE, slotMs: 50 },
    viewChannel: view.id,
    deadman: ['GamepadLeftBumper', 'Space', SCREEN_DEADMAN],
    fast: ['GamepadRightBumper', 'ShiftLeft'],
    slowFactor: 0.4,
    actions: type === INPUT_CHUNK ? [] : proposeGripper(manifest, embodiment),
    episodes: {
      start: ['GamepadStart'],
      success: ['GamepadWest'],
      failure: ['GamepadEast'],
      discard: ['GamepadSelect'],
    },
  });
  const streamed = embodiment.action_types.flatMap((type) => {
    const channel = isLockstep ? undefined : commandChannelOf(manifest, type);
    return channel && takesSetpoints(channel)
      ? [propose(type, proposeFields(manifest, embodiment, channel))]
      : [];
  });
  return embodiment.action_types.includes(INPUT_CHUNK) ? [...streamed, propose(INPUT_CHUNK, [])] : streamed;
}
