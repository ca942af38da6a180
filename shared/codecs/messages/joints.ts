import { numberAt } from '../../base/json.ts';
import type { Joint } from '../kinds/joints.ts';
import { listIn, numbersIn, textIn } from './fields.ts';

/** Each of its arrays may be empty. */
export const readRosJoints = (message: unknown): Joint[] => {
  const [positions, velocities, efforts] = ['position', 'velocity', 'effort'].map((key) =>
    numbersIn(message, key),
  );
  return listIn(message, 'name').map((name, at) => ({
    name: String(name),
    position: positions?.[at],
    velocity: velocities?.[at],
    effort: efforts?.[at],
  }));
};

export const readFoxgloveJoints = (message: unknown): Joint[] =>
  listIn(message, 'joints').map((joint) => ({
    name: textIn(joint, 'name'),
    position: numberAt(joint, 'position'),
    velocity: numberAt(joint, 'velocity'),
    effort: numberAt(joint, 'effort'),
  }));
