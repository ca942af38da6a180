// Where the sensors sit on a robot, and the frames that follow from it.
import type { Transform } from '#shared/awp/schemas/common.ts';
import type { FrameTree } from '#shared/awp/schemas/session.ts';
import { offset, yawToQuaternion, type Stance } from './geometry.ts';
import type { DepotState, Robot } from './state.ts';

/** Looks along its own x, with y to the left and z up; it is pitched down by `pitch`. */
export const CAMERA = { forward: -0.62, z: 1.02, pitch: 0.1, fovY: 1.16 };
export const LIDAR = { frame: 'robot_01.lidar', forward: -0.02, z: 1.7 };

export const cameraFrame = (robotId: string) => `${robotId}.camera`;

export interface Viewpoint extends Stance {
  z: number;
  pitch: number;
  fovY: number;
}

export function cameraViewpoint(robot: Robot): Viewpoint {
  const { x, y, yaw } = offset(robot, CAMERA.forward);
  return { x, y, yaw, z: CAMERA.z, pitch: CAMERA.pitch, fovY: CAMERA.fovY };
}

/** Five decimals keep payloads short, and a quaternion's length within what AWP-UNI-002 allows. */
export const rounded = (value: number) => Math.round(value * 1e5) / 1e5;

export function transformOf({ x, y, yaw }: Stance, z: number): Transform {
  const [, , sin, cos] = yawToQuaternion(yaw);
  return { p_m: [rounded(x), rounded(y), rounded(z)], q: [0, 0, rounded(sin), rounded(cos)] };
}

export const movingFrames = ({ robots }: DepotState) =>
  robots.flatMap((robot) => [
    { frame: robot.id, parent: 'world', ...transformOf(robot, 0) },
    {
      frame: `${robot.id}.forks`,
      parent: robot.id,
      ...transformOf({ x: 0, y: 0, yaw: 0 }, robot.forkHeight),
    },
  ]);

export function frameTree(state: DepotState, hasSecondCamera: boolean): FrameTree {
  const mount = (
    parent: string,
    { frame, forward, z }: typeof LIDAR,
    pitch: number,
  ): FrameTree['frames'][number] => ({
    id: frame,
    parent,
    transform: { p_m: [forward, 0, z], q: [0, Math.sin(pitch / 2), 0, Math.cos(pitch / 2)] },
  });
  const moving = movingFrames(state).map(({ frame, parent }) => ({ id: frame, parent, dynamic: true }));
  const cameras = state.robots
    .slice(0, hasSecondCamera ? 2 : 1)
    .map(({ id }) => mount(id, { ...CAMERA, frame: cameraFrame(id) }, CAMERA.pitch));
  return {
    frames: [{ id: 'world', parent: null }, ...moving, ...cameras, mount(state.robots[0].id, LIDAR, 0)],
  };
}
