// `foxglove.SceneUpdate`.
import { valueAt } from '../../base/json.ts';
import type { Figure, FigureUpdate, Shape } from '../kinds/figures.ts';
import { frameOf, listIn, nanosecondsOf, numberIn, poseIn, textIn, vectorOf } from './fields.ts';
import {
  colorIn,
  lines,
  loopToLines,
  pairsToLines,
  solid,
  stripToLines,
  trianglesToLines,
} from './shapes.ts';

const DELETE_ALL = 1;
/** By `LineType`. */
const JOININGS = [stripToLines, loopToLines, pairsToLines];

const sizeOf = (primitive: unknown) => vectorOf(valueAt(primitive, ['size']));

/** By the entity's list of them. */
const SHAPES: Record<string, (primitive: unknown) => Shape> = {
  cubes: (cube) => solid('box', cube, sizeOf(cube)),
  spheres: (sphere) => solid('ball', sphere, sizeOf(sphere)),
  cylinders: (cylinder) => solid('cylinder', cylinder, sizeOf(cylinder)),
  arrows: (arrow) => ({
    form: 'arrow',
    pose: poseIn(arrow),
    color: colorIn(arrow),
    length_m: numberIn(arrow, 'shaft_length') + numberIn(arrow, 'head_length'),
  }),
  lines: (line) => lines(line, JOININGS[numberIn(line, 'type')] ?? stripToLines),
  triangles: (list) => lines(list, trianglesToLines),
  texts: (text) => ({ form: 'text', pose: poseIn(text), color: colorIn(text), text: textIn(text, 'text') }),
};

const readEntity = (entity: unknown): Figure => ({
  id: textIn(entity, 'id'),
  frame: frameOf(entity),
  shapes: Object.entries(SHAPES).flatMap(([key, read]) =>
    listIn(entity, key).map((primitive) => read(primitive)),
  ),
  lifetimeNs: nanosecondsOf(valueAt(entity, ['lifetime'])),
});

export function readSceneUpdate(message: unknown): FigureUpdate {
  const [deletions, entities] = [listIn(message, 'deletions'), listIn(message, 'entities')];
  const deleted = deletions.map((deletion) => ({ id: textIn(deletion, 'id'), frame: undefined, shapes: [] }));
  return {
    clears: deletions.some((deletion) => numberIn(deletion, 'type') === DELETE_ALL),
    figures: [...deleted, ...entities.map(readEntity)],
    skipped: entities.reduce<number>((sum, entity) => sum + listIn(entity, 'models').length, 0),
  };
}
