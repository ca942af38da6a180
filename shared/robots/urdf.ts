// Reads a URDF. The window and the engine each have an XML parser of their own, so this takes what they give.
import { Euler } from 'three/src/math/Euler.js';
import { Quaternion } from 'three/src/math/Quaternion.js';
import type { Transform, Vec3 } from '../awp/schemas/common.ts';
import { inFigures } from '../base/limits.ts';
import { messageOf } from '../base/problem.ts';
import type { Rgb } from '../codecs/kinds/figures.ts';
import { JOINT_TYPES, MODEL_LIMITS, type ModelJoint, type RobotModel, type Visual } from './model.ts';

export interface XmlElement {
  tagName: string;
  children: ArrayLike<XmlElement>;
  getAttribute(name: string): string | null;
}

/** A visual whose mesh is still to be read. */
export type MeshVisual = Omit<Visual, 'form'> & { file: string };

const all = (parent: XmlElement | undefined, tag: string) =>
  Array.from(parent?.children ?? []).filter(({ tagName }) => tagName === tag);
const one = (parent: XmlElement | undefined, tag: string): XmlElement | undefined => all(parent, tag)[0];
const nameOf = (element: XmlElement | undefined, key = 'name') => element?.getAttribute(key) ?? '';

/** As many as `fallback` has, which stands in if the attribute is absent. */
function numbersOf<Numbers extends number[]>(
  element: XmlElement | undefined,
  key: string,
  fallback: Numbers,
): Numbers {
  const text = element?.getAttribute(key)?.trim();
  const numbers = text ? text.split(/\s+/).map(Number) : fallback;
  if (numbers.length === fallback.length && numbers.every(Number.isFinite)) return numbers as Numbers;
  const wanted = fallback.length === 1 ? 'a number' : `${fallback.length} numbers`;
  throw new Error(
    `its ${element?.tagName ?? ''} ${key} is “${(text ?? '').slice(0, 40)}”, and not ${wanted}`,
  );
}

const numberOf = (element: XmlElement | undefined, key: string, fallback: number) =>
  numbersOf<[number]>(element, key, [fallback])[0];

/** Roll, pitch and yaw turn about the fixed x, y and z, in that order. */
function originOf(holder: XmlElement): Transform {
  const origin = one(holder, 'origin');
  const [roll, pitch, yaw] = numbersOf<Vec3>(origin, 'rpy', [0, 0, 0]);
  const q = new Quaternion().setFromEuler(new Euler(roll, pitch, yaw, 'ZYX')).toArray();
  return { p_m: numbersOf<Vec3>(origin, 'xyz', [0, 0, 0]), q };
}

function colorOf(material: XmlElement | undefined): Rgb | undefined {
  const color = one(material, 'color');
  return color && (numbersOf(color, 'rgba', [1, 1, 1, 1]).slice(0, 3) as Rgb);
}

function readJoint(element: XmlElement): ModelJoint {
  const [name, limit, mimic] = [nameOf(element), one(element, 'limit'), one(element, 'mimic')];
  // A floating or planar joint has no one value. The frame tree can still place its child.
  const type = JOINT_TYPES.find((each) => each === nameOf(element, 'type')) ?? 'fixed';
  try {
    const hasLimits = limit && (type === 'revolute' || type === 'prismatic');
    return {
      name,
      type,
      parent: nameOf(one(element, 'parent'), 'link'),
      child: nameOf(one(element, 'child'), 'link'),
      origin: originOf(element),
      axis: numbersOf<Vec3>(one(element, 'axis'), 'xyz', [1, 0, 0]),
      ...(hasLimits && { limits: [numberOf(limit, 'lower', 0), numberOf(limit, 'upper', 0)] }),
      ...(mimic && {
        mimic: {
          joint: nameOf(mimic, 'joint'),
          multiplier: numberOf(mimic, 'multiplier', 1),
          offset: numberOf(mimic, 'offset', 0),
        },
      }),
    };
  } catch (error) {
    throw new Error(`The joint “${name}” cannot be read: ${messageOf(error)}.`, { cause: error });
  }
}

function readVisual(
  link: string,
  element: XmlElement,
  materials: Map<string, XmlElement>,
): Visual | MeshVisual {
  const [shape, material] = [
    Array.from(one(element, 'geometry')?.children ?? [])[0],
    one(element, 'material'),
  ];
  const color = colorOf(material) ?? colorOf(materials.get(nameOf(material)));
  const placed = { link, origin: originOf(element), ...(color && { color }) };
  const width = () => 2 * numberOf(shape, 'radius', NaN);
  switch (shape?.tagName) {
    case 'box':
      return { ...placed, form: 'box', scale: numbersOf<Vec3>(shape, 'size', [NaN, NaN, NaN]) };
    case 'sphere':
      return { ...placed, form: 'ball', scale: [width(), width(), width()] };
    case 'cylinder':
      return { ...placed, form: 'cylinder', scale: [width(), width(), numberOf(shape, 'length', NaN)] };
    case 'mesh':
      return {
        ...placed,
        file: nameOf(shape, 'filename'),
        scale: numbersOf<Vec3>(shape, 'scale', [1, 1, 1]),
      };
    default:
      throw new Error('it has no box, cylinder, sphere or mesh');
  }
}

/** From the root outwards. Throws unless they make one tree of the links. */
function inOrder(links: string[], joints: ModelJoint[]): { root: string; joints: ModelJoint[] } {
  const children = new Set(joints.map(({ child }) => child));
  const stray = joints.find(({ parent, child }) => !links.includes(parent) || !links.includes(child));
  if (stray) throw new Error(`The joint “${stray.name}” names a link that is not defined.`);
  const [root, other] = links.filter((link) => !children.has(link));
  if (other !== undefined) throw new Error(`No joint connects the links “${root ?? ''}” and “${other}”.`);
  const ordered = joints.filter(({ parent }) => parent === root);
  if (root !== undefined && children.size === joints.length)
    for (const { child } of ordered) ordered.push(...joints.filter(({ parent }) => parent === child));
  if (root === undefined || ordered.length !== joints.length || children.size < joints.length)
    throw new Error(links.length === 0 ? 'It has no link.' : 'Its joints make a loop.');
  // Where the file's own order will do, it is kept, since an array of joints with no names is most likely in it.
  const isSorted = joints.every(
    ({ parent }, at) => parent === root || joints.findIndex(({ child }) => child === parent) < at,
  );
  return { root, joints: isSorted ? joints : ordered };
}

/** Throws a sentence if it is no robot. A visual that cannot be read costs only itself. */
export function readUrdf(robot: XmlElement | null | undefined): {
  model: RobotModel;
  meshVisuals: MeshVisual[];
} {
  if (robot?.tagName !== 'robot') throw new Error('It is not a URDF: it has no <robot> at its top.');
  const [links, joints] = [all(robot, 'link'), all(robot, 'joint')];
  const visuals = links.flatMap((link) =>
    all(link, 'visual').map((element) => ({ link: nameOf(link), element })),
  );
  if (Math.max(links.length, joints.length) > MODEL_LIMITS.links || visuals.length > MODEL_LIMITS.visuals)
    throw new Error(
      `It is past the limit of ${inFigures(MODEL_LIMITS.links)} links and ${inFigures(MODEL_LIMITS.visuals)} visuals.`,
    );
  const defined = [...visuals.flatMap(({ element }) => all(element, 'material')), ...all(robot, 'material')];
  const materials = new Map(defined.filter((each) => one(each, 'color')).map((each) => [nameOf(each), each]));
  const tree = inOrder([...new Set(links.map((link) => nameOf(link)))], joints.map(readJoint));
  const model: RobotModel = {
    name: nameOf(robot) || tree.root,
    ...tree,
    visuals: [],
    meshes: [],
    problems: [],
  };
  const meshVisuals: MeshVisual[] = [];
  for (const { link, element } of visuals) {
    try {
      const visual = readVisual(link, element, materials);
      if ('file' in visual) meshVisuals.push(visual);
      else model.visuals.push(visual);
    } catch (error) {
      model.problems.push(`A visual of “${link}” was left out: ${messageOf(error)}.`);
    }
  }
  return { model, meshVisuals };
}
