// Depot's forklift as a URDF, made of the same parts that its camera sees.
import { bodyParts, forkParts, type Part } from './sim/structure.ts';
import type { Robot } from './sim/state.ts';

const WHEEL = { radius: 0.11, length: 0.08, x: [-0.52, -0.07], y: [-0.36, 0.36] };
const brief = (values: number[]) => values.map((value) => Number(value.toFixed(3))).join(' ');

function visual(shape: string, at: number[], color: string, rpy = [0, 0, 0]): string {
  const rgb = [1, 3, 5].map((start) => parseInt(color.slice(start, start + 2), 16) / 255);
  return `<visual><origin xyz="${brief(at)}" rpy="${brief(rpy)}"/><geometry>${shape}</geometry><material name="${color}"><color rgba="${brief(rgb)} 1"/></material></visual>`;
}

const boxOf = ({ x, y, length, width, bottom, top, color }: Part) =>
  visual(`<box size="${brief([length, width, top - bottom])}"/>`, [x, y, (bottom + top) / 2], color);

/** Its links are named as its frames end. */
export function robotUrdf(robot: Robot): string {
  const atOrigin = { ...robot, x: 0, y: 0, yaw: 0, forkHeight: 0 };
  const [body, forks] = [bodyParts(atOrigin), forkParts(atOrigin)];
  const wheel = `<cylinder radius="${WHEEL.radius}" length="${WHEEL.length}"/>`;
  const wheels = WHEEL.x.flatMap((x) =>
    WHEEL.y.map((y) => visual(wheel, [x, y, WHEEL.radius], '#16181c', [Math.PI / 2, 0, 0])),
  );
  return [
    `<robot name="${robot.id}">`,
    `<link name="body">${[...body.map(boxOf), ...wheels].join('')}</link>`,
    `<link name="forks">${forks.map(boxOf).join('')}</link>`,
    '<joint name="lift" type="prismatic"><parent link="body"/><child link="forks"/><axis xyz="0 0 1"/></joint>',
    '</robot>',
  ].join('');
}
