// What a MuJoCo model adds: its joints by name, and a frame for each body.
import type { Quaternion, Vec3 } from '#shared/awp/schemas/common.ts';
import type { FrameTree } from '#shared/awp/schemas/session.ts';
import { TF_CHANNEL } from '#shared/codecs/transforms.ts';
import { DISPLAY_RATE_HZ, json, type ChannelSource } from './channels.ts';
import { inverse, multiply, rotate, rounded } from './geometry.ts';
import type { Model } from './protocol.ts';
import { doubleAt, namer, objectSchema } from './spaces.ts';

const [SLIDE, HINGE] = [2, 3];
const JOINT_FIELDS = [
  { key: 'q_rad', type: HINGE, of: 'position' },
  { key: 'dq_radps', type: HINGE, of: 'velocity' },
  { key: 'q_m', type: SLIDE, of: 'position' },
  { key: 'dq_mps', type: SLIDE, of: 'velocity' },
] as const;

/** How many doubles the model takes at the start of a state's data. */
export const doublesOf = ({ positions, velocities, bodies }: Model) =>
  positions + velocities + 7 * bodies.length;

/** By body. The first is the world. */
export function frameNames({ bodies }: Model): string[] {
  const nameOf = namer();
  return bodies.map(({ name }, index) => nameOf(name || `body_${index}`));
}

export function frameTreeOf(model: Model | undefined): FrameTree {
  if (!model) return { frames: [{ id: 'world', parent: null }] };
  const names = frameNames(model);
  const frames = names.map((id, index) =>
    index === 0
      ? { id, parent: null }
      : { id, parent: names[model.bodies[index]?.parent ?? 0] ?? null, dynamic: true },
  );
  return { frames };
}

/** Free and ball joints are in the transforms. */
export function jointChannels({ joints, positions }: Model): ChannelSource[] {
  const named = joints.map((joint, index) => ({ ...joint, name: joint.name || `joint_${index}` }));
  const fields = JOINT_FIELDS.map(({ key, type, of }) => {
    const members = named.filter((joint) => joint.type === type);
    const indexes = members.map((joint) => joint[of] + (of === 'velocity' ? positions : 0));
    return { key, names: members.map(({ name }) => name), indexes };
  }).filter(({ names }) => names.length > 0);
  if (fields.length === 0) return [];
  const schemaOf = (names: string[]) => ({
    type: 'array',
    items: { type: 'number' },
    minItems: names.length,
    maxItems: names.length,
    names,
  });
  return [
    {
      id: 'joints',
      modality: 'proprio/json',
      schema: objectSchema(fields.map(({ key, names }) => [key, schemaOf(names)])),
      read: ({ data }) =>
        json(
          Object.fromEntries(
            fields.map(({ key, indexes }) => [key, indexes.map((at) => doubleAt(data, at))]),
          ),
        ),
    },
  ];
}

export function transformChannel(model: Model): ChannelSource {
  const names = frameNames(model);
  const positionsAt = model.positions + model.velocities;
  const rotationsAt = positionsAt + 3 * model.bodies.length;
  const inWorld = (data: Buffer, body: number): { p: Vec3; q: Quaternion } => {
    const [p, q] = [positionsAt + 3 * body, rotationsAt + 4 * body];
    return {
      p: [doubleAt(data, p), doubleAt(data, p + 1), doubleAt(data, p + 2)],
      q: [doubleAt(data, q + 1), doubleAt(data, q + 2), doubleAt(data, q + 3), doubleAt(data, q)],
    };
  };
  const inParent = (data: Buffer, body: number, parent: number) => {
    const [own, above] = [inWorld(data, body), inWorld(data, parent)];
    const back = inverse(above.q);
    const offset: Vec3 = [own.p[0] - above.p[0], own.p[1] - above.p[1], own.p[2] - above.p[2]];
    const [p_m, q] = [rotate(back, offset).map(rounded), multiply(back, own.q).map(rounded)];
    return { frame: names[body], parent: names[parent], p_m, q };
  };
  const children = model.bodies.slice(1);
  return {
    id: TF_CHANNEL,
    modality: 'proprio/json',
    schema: objectSchema([['transforms', { type: 'array', description: 'Each body, in its parent.' }]]),
    maxRateHz: 2 * DISPLAY_RATE_HZ,
    read: ({ data }) =>
      json({ transforms: children.map(({ parent }, at) => inParent(data, at + 1, parent)) }),
  };
}
