// What a setpoint field's name suggests that it does.
import { unitAt } from '../../awp/units.ts';

export interface FieldPlace {
  field: string;
  member?: string[];
  index?: number;
}

export type FieldRole = 'forward' | 'sideways' | 'lift' | 'turn' | 'steer';

export const keysOf = ({ field, member = [], index }: FieldPlace): (string | number)[] =>
  index === undefined ? [field, ...member] : [field, ...member, index];

const TWIST_UNITS = new Map([
  ['linear', 'm/s'],
  ['angular', 'rad/s'],
]);

/** The innermost unit on its path. The two halves of a ROS twist have theirs by convention. */
export const unitOf = ({ field, member = [] }: FieldPlace): string | undefined =>
  [field, ...member].map((key) => unitAt([key]) ?? TWIST_UNITS.get(key)).findLast(Boolean);

/** The first that fits counts. */
const ROLES: [FieldRole, RegExp, (string | undefined)[]][] = [
  ['steer', /(^|_)(steer|steering|rudder)(_|$)/, ['rad', undefined]],
  ['turn', /(^|_)(turn|yaw|omega|heading|steer|steering|w|wz)(_|$)|^angular_z$/, ['rad/s']],
  ['sideways', /(^|_)(strafe|lateral|side|sideways|left|right|y|vy)(_|$)/, ['m/s']],
  ['lift', /(^|_)(lift|hoist|climb|up|vertical|z|vz)(_|$)/, ['m/s']],
  ['forward', /^(v|vel|velocity|linear)_mps$|(^|_)(forward|speed|drive|x|vx)(_|$)/, ['m/s']],
];

/** An element of an array has none. */
export function fieldRole(place: FieldPlace): FieldRole | undefined {
  if (place.index !== undefined) return undefined;
  const [name, unit] = [keysOf(place).join('_').toLowerCase(), unitOf(place)];
  return ROLES.find(([, pattern, units]) => units.includes(unit) && pattern.test(name))?.[0];
}

/** Whether it moves the whole machine over the ground, as opposed to a part of it. */
export const isTravel = (place: FieldPlace) => ['forward', 'sideways'].includes(fieldRole(place) ?? '');
