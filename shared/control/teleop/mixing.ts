// What a sample commands under a mapping. The engine sends this, and the mapping editor shows it.
import { type InputSample, STICK_AXES } from './input-sample.ts';
import { findActionType } from '../../awp/manifest.ts';
import type { WorldManifest } from '../../awp/schemas/manifest.ts';
import { unitAt } from '../../awp/units.ts';
import { clamp } from '../../base/clamp.ts';
import { fieldFor, type Field } from '../../forms/field.ts';
import { holdsAny, shape } from './input.ts';
import { INPUT_CHUNK, type FieldMapping, type Mapping } from './mapping.ts';

/** Keeps a limited speed below the limit after the world's own rounding. */
const SPEED_MARGIN = 0.999;

const paceOf = (mapping: Mapping, sample: InputSample) =>
  holdsAny(sample, mapping.fast) ? 1 : mapping.slowFactor;

function deflection(field: FieldMapping, sample: InputSample): number {
  const stick = field.axis ? shape(sample.axes[field.axis], field) : 0;
  const keys = Number(holdsAny(sample, field.positive)) - Number(holdsAny(sample, field.negative));
  return clamp(keys + (field.invert ? -stick : stick), -1, 1);
}

/**
 * For each field its velocity, or its position's change per second, as if the dead-man were held. A world
 * may drop a setpoint that is too fast and keep the one before, so a diagonal is held to `maxSpeedMps`.
 */
export function ratesOf(mapping: Mapping, sample: InputSample, maxSpeedMps = Infinity): number[] {
  const rates = mapping.fields.map((field) => {
    const rate = deflection(field, sample) * field.scale * paceOf(mapping, sample);
    if (rate === 0) return 0;
    return field.kind === 'velocity' ? clamp(rate, field.min ?? -Infinity, field.max ?? Infinity) : rate;
  });
  return mapping.fields.map(({ field, kind }, at) => {
    const rate = rates[at] ?? 0;
    if (unitAt([field]) !== (kind === 'velocity' ? 'm/s' : 'm')) return rate;
    const speed = Math.hypot(...rates.filter((_, other) => mapping.fields[other]?.field === field));
    return rate * Math.min(1, (SPEED_MARGIN * maxSpeedMps) / speed);
  });
}

/** The payload that has these values, one for each field. */
export function toSetpoint(fields: FieldMapping[], values: number[]): Record<string, number | number[]> {
  const setpoint = new Map<string, number | number[]>();
  for (const [at, { field, index }] of fields.entries()) {
    const [value = 0, before] = [values[at], setpoint.get(field)];
    setpoint.set(
      field,
      index === undefined ? value : Object.assign(Array.isArray(before) ? before : [], { [index]: value }),
    );
  }
  return Object.fromEntries(setpoint);
}

/** How a world has narrowed `input_chunk` (AWP-GAM-001). */
export interface ChunkLimits {
  slotMs?: number;
  maxSlots: number;
  keys: unknown[];
  sticks: string[];
  triggers: string[];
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
  };
}

/** The buttons that are the studio's own, and so never reach a world as input. */
export const reservedButtons = ({ deadman, fast, actions, episodes }: Mapping): string[] =>
  [deadman, fast, ...actions.map(({ buttons }) => buttons), ...Object.values(episodes)].flat();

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
  return {
    ...(keys.length > 0 && { keys }),
    ...analogue(
      'sticks',
      STICK_AXES.map((axis) => [axis, axes[axis]]),
    ),
    ...analogue('triggers', [
      ['left', Math.max(0, axes.left_trigger)],
      ['right', Math.max(0, axes.right_trigger)],
    ]),
  };
}

/** Whether nothing would move if the dead-man were pressed now. */
export function isCentred(mapping: Mapping, sample: InputSample, manifest: WorldManifest): boolean {
  if (mapping.type === INPUT_CHUNK)
    return Object.keys(toSlot(mapping, sample, chunkLimits(manifest))).length === 0;
  return mapping.fields.every(
    (field) => deflection(field, sample) === 0 && !holdsAny(sample, field.positive),
  );
}
