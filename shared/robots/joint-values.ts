// Finds what may be joint positions in a channel's values or an action's params, and matches them to a model's joints.
import { elementName } from '../base/element-names.ts';
import { isObject, toPointer } from '../base/json.ts';
import type { Joint } from '../codecs/kinds/joints.ts';
import type { JointBinding } from '../data/robot-binding.ts';
import { movableJoints, type RobotModel } from './model.ts';

const MAX_VALUES = 256;
const MAX_DEPTH = 4;
const POSITION =
  /^(q|qpos|pos|positions?|angles?|joints?|joint_(pos|positions?|angles?))$|(^|_)(rad|deg)$|^(q|pos|joint)\w*_m$|\.pos$/i;
const NAME_LISTS = ['name', 'names', 'joint_names'];

export interface JointValue {
  channel: string;
  /** A JSON pointer, or the joint's own name in a channel of joints. */
  key: string;
  label: string;
  /** What the world calls it. */
  name?: string;
  /** In radians or metres. */
  value: number;
  /** Whether its key says that it is a position, and not a speed or a force. */
  isPosition: boolean;
  /** Set for an element of an array. */
  element?: { array: string; index: number; length: number };
}

export const jointValuesOf = (channel: string, joints: Joint[]): JointValue[] =>
  joints.flatMap(({ name, position: value }) =>
    value === undefined ? [] : [{ channel, key: name, label: name, name, value, isPosition: true }],
  );

/** `schema` is the JSON Schema of `root`, whose arrays may have `names`. So may the object that holds one. */
export function jointValuesIn(channel: string, schema: unknown, root: unknown): JointValue[] {
  const found: JointValue[] = [];
  const add = (keys: string[], value: number, unitKey: string, more: Partial<JointValue>) =>
    found.length < MAX_VALUES &&
    found.push({
      channel,
      key: toPointer(keys),
      label: more.element
        ? `${keys.slice(0, -1).join('.')}[${more.name ?? more.element.index}]`
        : keys.join('.'),
      value: /(^|_)deg$/.test(unitKey) ? (value * Math.PI) / 180 : value,
      isPosition: POSITION.test(unitKey),
      ...more,
    });
  const visit = (holder: unknown, keys: string[]): void => {
    if (typeof holder !== 'object' || holder === null || keys.length >= MAX_DEPTH) return;
    const own = isObject(holder) ? holder : {};
    const listed = NAME_LISTS.map((key) => own[key]).find(Array.isArray) as unknown[] | undefined;
    for (const [key, value] of Object.entries(holder).slice(0, MAX_VALUES)) {
      const [at, above = ''] = [[...keys, key], keys.at(-1)];
      if (Array.isArray(value) && value.every((item) => typeof item === 'number')) {
        value.slice(0, MAX_VALUES).forEach((item, index) => {
          const beside = listed?.length === value.length ? String(listed[index]) : undefined;
          const element = { array: toPointer(at), index, length: value.length };
          add([...at, String(index)], item, key, {
            name: elementName(schema, [...at, index]) ?? beside,
            element,
          });
        });
      } else if (typeof value !== 'number') visit(value, at);
      // As in {q_rad: {elbow: 1}}.
      else if (POSITION.test(above) && !POSITION.test(key) && !('name' in own))
        add(at, value, above, { name: key });
      // As in {elbow_rad: 1}, {name: 'elbow', position: 1} and {elbow: {position: 1}}.
      else {
        const stem = key.replace(/(_rad|_deg|_m|\.pos)$/, '');
        const name = POSITION.test(stem) ? (typeof own.name === 'string' ? own.name : above) : stem;
        add(at, value, key, { name, isPosition: stem !== key || POSITION.test(key) });
      }
    }
  };
  visit(root, []);
  return found;
}

const plain = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, '');

/** Exactly, but for case and punctuation, or else the only one that differs by a prefix, as `joint1` from `panda_joint1`. */
function named(joint: string, values: JointValue[], others: string[]): JointValue | undefined {
  const exact = values.find(({ name = '' }) => plain(name) === plain(joint));
  const endsAs = (long: string, short: string) =>
    long.endsWith(short) && /[_/.:]/.test(long.at(-short.length - 1) ?? '');
  const isNear = (a: string, b: string) => b !== '' && (endsAs(a, b) || endsAs(b, a));
  const near = values.filter(({ name = '' }) => isNear(joint, name));
  const isOnly =
    new Set(near.map(({ name }) => name)).size === 1 &&
    others.filter((other) => isNear(other, near[0]?.name ?? '')).length === 1;
  return exact ?? (isOnly ? near[0] : undefined);
}

export interface Match {
  value: JointValue | undefined;
  by: 'choice' | 'name' | 'order';
}

/**
 * The value of each movable joint that has one. Where no name matches, an array of positions that has none is taken in
 * order, if it is as long as the joints are many, with or without those that slide.
 */
export function matchJoints(
  model: RobotModel,
  values: JointValue[],
  chosen: Record<string, JointBinding> = {},
): Map<string, Match> {
  const joints = movableJoints(model);
  const [names, positions] = [joints.map(({ name }) => name), values.filter(({ isPosition }) => isPosition)];
  const matches = new Map<string, Match>();
  for (const name of names) {
    const value = named(name, positions, names);
    if (value) matches.set(name, { value, by: 'name' });
  }
  for (const listed of [joints, joints.filter(({ type }) => type !== 'prismatic')]) {
    // A lone `q` of four is a quaternion.
    const first = positions.find(
      ({ name, element }) =>
        name === undefined &&
        element?.length === listed.length &&
        !(element.array.endsWith('/q') && element.length === 4),
    );
    const array = positions.filter(
      ({ channel, element }) => channel === first?.channel && element?.array === first.element?.array,
    );
    if (matches.size === 0 && first)
      listed.forEach(({ name }, index) => matches.set(name, { value: array[index], by: 'order' }));
  }
  for (const [name, { channel, key }] of Object.entries(chosen))
    matches.set(name, {
      value: values.find((value) => value.channel === channel && value.key === key),
      by: 'choice',
    });
  return matches;
}

const adjusted = (value: number, { scale = 1, offset = 0 }: JointBinding = {}) => scale * value + offset;

const choiceFor = (chosen: Record<string, JointBinding>, name: string) =>
  Object.hasOwn(chosen, name) ? chosen[name] : undefined;

export const positionsOf = (
  matches: Map<string, Match>,
  chosen: Record<string, JointBinding> = {},
): Map<string, number> =>
  new Map(
    [...matches].flatMap(([name, { value }]) =>
      value && Number.isFinite(value.value) ? [[name, adjusted(value.value, choiceFor(chosen, name))]] : [],
    ),
  );

/** A command names a joint as its measurement is named, or has it at the same place in an array as long. */
export function commandedPositions(
  model: RobotModel,
  measured: Map<string, Match>,
  commands: JointValue[],
  chosen: Record<string, JointBinding> = {},
): Map<string, number> {
  const [positions, matches] = [
    commands.filter(({ isPosition }) => isPosition),
    matchJoints(model, commands),
  ];
  for (const [joint, { value: own, by }] of measured) {
    const value = positions.find(({ name, element }) =>
      name === undefined
        ? element?.index === own?.element?.index &&
          element?.length === own?.element?.length &&
          !element?.array.endsWith('/q')
        : name === own?.name,
    );
    if (own && value) matches.set(joint, { value, by });
    else if (by === 'choice') matches.delete(joint);
  }
  return positionsOf(matches, chosen);
}
