// What a sample commands under a mapping. The engine sends this, and the mapping editor shows it.
import { type InputSample, STICK_AXES } from './input-sample.ts';
import { findActionType } from '../../awp/manifest.ts';
import type { WorldManifest } from '../../awp/schemas/manifest.ts';
import { clamp } from '../../base/clamp.ts';
import { fieldFor, type Field } from '../../forms/field.ts';
import { isObject, valueAt } from '../../base/json.ts';
import { isTravel, keysOf, unitOf } from './field-roles.ts';
import { holdsAny, shape } from './input.ts';
import { INPUT_CHUNK, type Control, type FieldMapping, type Mapping } from './mapping.ts';

/** Keeps a limited speed below the limit after the world's own rounding. */
const SPEED_MARGIN = 0.999;

const paceOf = (mapping: Mapping, sample: InputSample) =>
  holdsAny(sample, mapping.fast) ? 1 : mapping.slowFactor;

function deflection(control: Control, sample: InputSample): number {
  const stick = control.axis ? shape(sample.axes[control.axis], control) : 0;
  const keys = Number(holdsAny(sample, control.positive)) - Number(holdsAny(sample, control.negative));
  return clamp(keys + (control.invert ? -stick : stick), -1, 1);
}

export const controlsOf = ({ fields, cartesian }: Mapping): Control[] => [
  ...fields,
  ...(cartesian?.controls ?? []),
];

/** What the sticks are for at one time: the fields of a number, or the jogged link. */
export type Group = number | 'cartesian';

/** In the order in which the operator steps through them. */
export function groupsOf({ fields, cartesian }: Mapping): Group[] {
  const numbers = [...new Set(fields.map(({ group = 0 }) => group))].sort((a, b) => a - b);
  return cartesian ? ['cartesian', ...numbers] : numbers;
}

/** Keeps the parts of one velocity, such as forward and sideways, together. */
const vectorOf = (field: FieldMapping) => (isTravel(field) && !field.member ? '' : field.field);

/**
 * For each field its value, or its position's change per second, as if the dead-man were held. A world
 * may drop a setpoint that is too fast and keep the one before, so a diagonal is held to `maxSpeedMps`.
 */
export function ratesOf(
  mapping: Mapping,
  sample: InputSample,
  maxSpeedMps = Infinity,
  group: Group = 0,
): number[] {
  const fields = mapping.fields.map((field) => {
    const pace = field.kind === 'absolute' ? 1 : paceOf(mapping, sample);
    const rate = (field.group ?? 0) === group ? deflection(field, sample) * field.scale * pace : 0;
    const isBounded = rate !== 0 && field.kind !== 'position';
    const isSpeed = rate !== 0 && unitOf(field) === (field.kind === 'position' ? 'm' : 'm/s');
    return {
      rate: isBounded ? clamp(rate, field.min ?? -Infinity, field.max ?? Infinity) : rate || 0,
      vector: isSpeed ? vectorOf(field) : undefined,
    };
  });
  return fields.map(({ rate, vector }) => {
    if (vector === undefined) return rate;
    const speed = Math.hypot(...fields.filter((other) => other.vector === vector).map((other) => other.rate));
    return rate && rate * Math.min(1, (SPEED_MARGIN * maxSpeedMps) / speed);
  });
}

/** The linear and then the angular velocity that the controls ask of the jogged link. */
export function twistOf(mapping: Mapping, sample: InputSample, maxSpeedMps = Infinity): number[] {
  const { controls = [], speedMps = 0, turnRadps = 0 } = mapping.cartesian ?? {};
  const pushes = controls.map((control) => deflection(control, sample) * paceOf(mapping, sample));
  const linear =
    Math.min(speedMps, SPEED_MARGIN * maxSpeedMps) / Math.max(1, Math.hypot(...pushes.slice(0, 3)));
  return pushes.map((push, at) => push * (at < 3 ? linear : turnRadps));
}

/** A copy of `holder` with a value at a path. A key such as `__proto__` is a key like any other. */
function withValue(holder: unknown, [key, ...below]: (string | number)[], value: unknown): unknown {
  if (key === undefined) return value;
  if (typeof key === 'number')
    return Object.assign(Array.isArray(holder) ? [...(holder as unknown[])] : [], { [key]: value });
  return { ...(isObject(holder) && holder), [key]: withValue(valueAt(holder, [key]), below, value) };
}

/** The payload that has these values, one for each field. */
export function toSetpoint(
  fields: FieldMapping[],
  values: number[],
  constants: Record<string, unknown> = {},
): Record<string, unknown> {
  return fields.reduce((setpoint, field, at) => {
    const value = values[at] ?? 0;
    const typed = field.as === 'boolean' ? value >= 0.5 : field.as ? Math.round(value) : value;
    return withValue(setpoint, keysOf(field), typed) as Record<string, unknown>;
  }, constants);
}

/** How a world has narrowed `input_chunk` (AWP-GAM-001). */
export interface ChunkLimits {
  slotMs?: number;
  maxSlots: number;
  keys: unknown[];
  sticks: string[];
  triggers: string[];
  /** Those of `mouse_dx` and `mouse_dy` that it takes. */
  mouse: string[];
}

const childrenOf = (field: Field | undefined) => (field?.kind === 'object' ? field.properties() : []);
const childOf = (field: Field | undefined, name: string) =>
  childrenOf(field).find(({ key }) => key === name)?.field;
const itemOf = (field: Field | undefined) => (field?.kind === 'list' ? field.item() : undefined);
const optionsOf = (field: Field | undefined) => (field?.kind === 'choice' ? field.options : []);

export function chunkLimits(manifest: WorldManifest): ChunkLimits {
  const chunk = fieldFor(findActionType(manifest, INPUT_CHUNK)?.params_schema, manifest);
  const slots = childOf(chunk, 'slots');
  const slot = itemOf(slots);
  return {
    slotMs: optionsOf(childOf(chunk, 'slot_ms')).find((option) => typeof option === 'number'),
    maxSlots: slots?.kind === 'list' ? slots.maxItems : 1,
    keys: optionsOf(itemOf(childOf(slot, 'keys'))),
    sticks: childrenOf(childOf(slot, 'sticks')).map(({ key }) => key),
    triggers: childrenOf(childOf(slot, 'triggers')).map(({ key }) => key),
    mouse: ['mouse_dx', 'mouse_dy'].filter((key) => childOf(slot, key)),
  };
}

/** The buttons that are the studio's own, and so never reach a world as input. */
export const reservedButtons = ({ deadman, fast, nextGroup, actions, episodes }: Mapping): string[] =>
  [deadman, fast, nextGroup, ...actions.map(({ buttons }) => buttons), ...Object.values(episodes)].flat();

/** One `input_chunk` slot, as if the dead-man were held. At rest it is empty. */
export function toSlot(mapping: Mapping, sample: InputSample, limits: ChunkLimits): Record<string, unknown> {
  const reserved = reservedButtons(mapping);
  const keys = [...new Set(sample.held)].filter(
    (key) => limits.keys.includes(key) && !reserved.includes(key),
  );
  const analogue = (name: 'sticks' | 'triggers', readings: (readonly [string, number])[]) => {
    const moved = readings
      .map(([key, value]) => [key, shape(value, mapping.chunk) * paceOf(mapping, sample)] as const)
      .filter(([key, value]) => value !== 0 && limits[name].includes(key));
    return moved.length > 0 && { [name]: Object.fromEntries(moved) };
  };
  const { axes } = sample;
  // A trigger that is one of the studio's buttons is not the world's too.
  const pulled = (button: string, value: number) => (reserved.includes(button) ? 0 : Math.max(0, value));
  return {
    ...(keys.length > 0 && { keys }),
    ...analogue(
      'sticks',
      STICK_AXES.map((axis) => [axis, axes[axis]]),
    ),
    ...analogue('triggers', [
      ['left', pulled('GamepadLeftTrigger', axes.left_trigger)],
      ['right', pulled('GamepadRightTrigger', axes.right_trigger)],
    ]),
  };
}

/** Whether nothing would move if the dead-man were pressed now. */
export function isCentred(mapping: Mapping, sample: InputSample, manifest: WorldManifest): boolean {
  if (mapping.type === INPUT_CHUNK)
    return Object.keys(toSlot(mapping, sample, chunkLimits(manifest))).length === 0;
  return controlsOf(mapping).every(
    (control) => deflection(control, sample) === 0 && !holdsAny(sample, control.positive),
  );
}

/** Whether the driving view offers to lock the mouse. */
export function usesMouse({ type, chunk }: Mapping, manifest: WorldManifest): boolean {
  if (type !== INPUT_CHUNK || chunk.mouseScale === 0) return false;
  const { mouse, keys } = chunkLimits(manifest);
  return mouse.length > 0 || keys.some((key) => String(key).startsWith('Mouse'));
}
