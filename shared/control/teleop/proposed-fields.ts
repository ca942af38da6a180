// Guesses what each field of a command channel means, and gives it a control.
import type { Channel, Embodiment, WorldManifest } from '../../awp/schemas/manifest.ts';
import { toPointer } from '../../base/json.ts';
import { mayHaveValues } from '../../codecs/registry.ts';
import { fieldRole, isTravel, keysOf, unitOf, type FieldRole } from './field-roles.ts';
import type { Control, FieldMapping } from './mapping.ts';
import { fieldNames, requiredKeys, setpointValues, type SetpointValue } from './setpoint-schema.ts';

export const RESPONSE = { deadZone: 0.12, curve: 1.5 };
/** For a field with no declared limit, in its own unit. */
const CAUTIOUS_SCALE = 0.2;
/** At 0.2 rad/s, a half turn in slow mode would take 40 s. */
const ROLE_SCALES: Partial<Record<FieldRole, number>> = { turn: 1, steer: 0.5 };
const RESTS_AT_ZERO = ['m/s', 'rad/s', 'N', 'N·m'];
const PEDAL = /(^|_)(throttle|brake)$/;
const Z_DOWN = /\bz(\s+(axis|points|runs|is))*[\s-]+down/i;

/** Forward, left and up are positive (AWP-UNI-002), and on a stick each of those is negative. */
const STICKS: Pick<Control, 'axis' | 'positive' | 'negative'>[] = [
  { axis: 'left_y', positive: ['KeyW', 'ArrowUp'], negative: ['KeyS', 'ArrowDown'] },
  { axis: 'left_x', positive: ['KeyA', 'ArrowLeft'], negative: ['KeyD', 'ArrowRight'] },
  { axis: 'right_y', positive: ['KeyE'], negative: ['KeyQ'] },
  { axis: 'right_x', positive: ['KeyJ'], negative: ['KeyL'] },
  { axis: 'tilt_y', positive: ['KeyI'], negative: ['KeyK'] },
  { axis: 'tilt_x', positive: ['KeyN'], negative: ['KeyM'] },
];
/** A gamepad has no tilt axes. */
const GROUP_SIZE = 4;
const WANTED_STICKS: Record<FieldRole, number[]> = {
  forward: [0],
  sideways: [1],
  steer: [1],
  turn: [1, 3],
  lift: [2],
};

export function controlAt(at: number, isReversed = false): Control {
  const { axis, positive = [], negative = [] } = STICKS[at] ?? {};
  const [more, less] = isReversed ? [negative, positive] : [positive, negative];
  return { axis, invert: !isReversed, positive: [...more], negative: [...less], ...RESPONSE };
}

/** A number for each value, counting the sticks of one group after another. Those with a role choose first. */
function assignSticks(values: SetpointValue[]): number[] {
  const taken = new Map<number, number>();
  for (const [role, wanted] of Object.entries(WANTED_STICKS)) {
    const at = values.findIndex((value) => fieldRole(value) === role);
    const stick = wanted.find((each) => ![...taken.values()].includes(each));
    if (at >= 0 && stick !== undefined) taken.set(at, stick);
  }
  const free = [...Array(values.length + GROUP_SIZE).keys()].filter(
    (stick) => ![...taken.values()].includes(stick),
  );
  return values.map((_, at) => taken.get(at) ?? free.shift() ?? 0);
}

/** Zero is no safe guess for a field of unknown meaning; as a position it cannot be armed unmeasured. */
function kindOf(value: SetpointValue, control?: unknown): FieldMapping['kind'] {
  if (value.as === 'boolean' || fieldRole(value) === 'steer' || PEDAL.test(keysOf(value).join('_')))
    return 'absolute';
  return RESTS_AT_ZERO.includes(unitOf(value) ?? '') || control === 'velocity' ? 'velocity' : 'position';
}

function scaleOf(value: SetpointValue, kind: FieldMapping['kind'], topSpeedMps: number | undefined): number {
  if (kind === 'position') return CAUTIOUS_SCALE;
  // The envelope's speed is that of the machine or its tool, and says nothing of a hoist.
  const isWhole = isTravel(value) || (value.index !== undefined && unitOf(value) === 'm/s');
  const limit = value.max ?? (isWhole ? topSpeedMps : undefined);
  if (limit !== undefined && limit > 0) return limit;
  const role = fieldRole(value);
  return (role && ROLE_SCALES[role]) ?? (value.as ? 1 : CAUTIOUS_SCALE);
}

export function proposeFields(
  manifest: WorldManifest,
  embodiment: Embodiment,
  channel: Channel,
): FieldMapping[] {
  const envelope = manifest.safety_policy.envelopes.find((each) => each.embodiment === embodiment.id);
  const readable = manifest.observation_channels.filter(
    (each) => embodiment.channels.includes(each.id) && mayHaveValues(each),
  );
  // AWP fixes no up axis. With z down, right and down are positive, and only a description can say so.
  const isZDown = Z_DOWN.test(JSON.stringify([embodiment.description, channel.schema.description]));
  // A whole number or a switch may choose a mode, so one that can be left out is left to the user.
  const required = requiredKeys(manifest, channel);
  const values = setpointValues(manifest, channel).filter(({ as, field }) => !as || required.includes(field));
  const sticks = assignSticks(values);
  return values.map((value, at) => {
    const kind = kindOf(value, channel.schema.control);
    const reported = value.field.replace(/(^|_)(target|cmd|desired)_/, '$1');
    const source = readable.find((each) => fieldNames(manifest, each).includes(reported));
    const [stick = 0, role = 'forward'] = [sticks[at], fieldRole(value)];
    return {
      ...value,
      kind,
      scale: scaleOf(value, kind, envelope?.max_velocity_mps),
      measured: source && { channel: source.id, path: toPointer(keysOf({ ...value, field: reported })) },
      ...controlAt(stick % GROUP_SIZE, isZDown && role !== 'forward'),
      ...(stick >= GROUP_SIZE && { group: Math.floor(stick / GROUP_SIZE) }),
    };
  });
}

/** A field that the user adds. As a position it cannot be armed until it is measured, or made a velocity. */
export const blankField = (value: SetpointValue): FieldMapping => ({
  ...value,
  kind: kindOf(value),
  invert: false,
  positive: [],
  negative: [],
  scale: CAUTIOUS_SCALE,
  ...RESPONSE,
});
