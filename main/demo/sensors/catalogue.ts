// Each observation channel once: what the manifest says of it, and how it is read from the state.
import Type from 'typebox';
import type { Channel } from '#shared/awp/schemas/manifest.ts';
import type { Sensor } from '../../awp/host/world.ts';
import { Camera, PICTURE } from '../camera/camera.ts';
import { Rasteriser } from '../camera/rasteriser.ts';
import { crateOn, type DepotState, type Robot } from '../sim/state.ts';
import { SCAN, scanLidar } from './lidar.ts';
import { listen, SAMPLE_RATE_HZ } from './microphone.ts';
import {
  CAMERA,
  cameraFrame,
  cameraViewpoint,
  LIDAR,
  movingFrames,
  rounded,
  transformOf,
} from '../sim/mounts.ts';
import { sceneGraph } from './scene-graph.ts';
import { contents, ROOM } from '../sim/structure.ts';

const DEPTH = { width: 144, height: 96, rangeM: 25 };
const lensOf = ({ id }: Robot) => ({ frame: cameraFrame(id), fov_y_rad: CAMERA.fovY });

const json = (value: unknown) => Buffer.from(JSON.stringify(value));
const number = (description: string) => Type.Number({ description });
const list = (description: string) => Type.Unsafe({ type: 'array', description });

function channel(id: string, modality: string, rate_hz: number, schema: object): Channel {
  return { id, modality, rate_hz, loss_class: 'latest-wins', schema: { ...schema } };
}

const Proprioception = Type.Object({
  pose: Type.Unsafe({ type: 'object', description: 'Of the point on the floor that the robot turns about.' }),
  yaw_rad: number('Heading; zero is along x of the frame world.'),
  v_mps: number('Speed; positive is forward.'),
  yaw_rate_radps: number('Turn rate; positive is to the left.'),
  lift_mps: number('Fork speed; positive is up.'),
  fork_height_m: number('Height of the underside of a crate on the forks.'),
  carrying: Type.Unsafe({ type: ['string', 'null'], description: 'The crate on the forks.' }),
  touching: Type.Unsafe({
    type: ['string', 'null'],
    description: 'What it last ran into, until it pulls away.',
  }),
});

const proprioception = (state: DepotState, robot: Robot) => ({
  pose: { frame: 'world', ...transformOf(robot, 0) },
  yaw_rad: rounded(robot.yaw),
  v_mps: rounded(robot.speed),
  yaw_rate_radps: rounded(robot.turnRate),
  lift_mps: rounded(robot.liftRate),
  fork_height_m: rounded(robot.forkHeight),
  carrying: crateOn(state, robot.id)?.id ?? null,
  touching: robot.contact?.entity ?? null,
});

function depthImage(rasteriser: Rasteriser, state: DepotState): Uint8Array {
  rasteriser.draw(cameraViewpoint(state.robots[0]), [...contents(state), ...ROOM]);
  const metres = rasteriser.nearness.map((nearness) => (nearness > 1 / DEPTH.rangeM ? 1 / nearness : 0));
  return new Uint8Array(metres.buffer);
}

/** `source.state` is replaced by a reset or restore, so it is looked up at each reading. */
export function createSensors(
  source: {
    state: DepotState;
    heldRobots: ReadonlySet<string>;
  },
  hasSecondCamera: boolean,
): [Channel, Sensor][] {
  const camera = (id: string, index: 0 | 1, rateHz: number): [Channel, Sensor] => {
    const robot = () => source.state.robots[index];
    const description = `The view over ${robot().id}’s forks.`;
    let device: Camera | undefined;
    return [
      channel(id, 'image/jpeg', rateHz, { ...PICTURE, color_space: 'srgb', ...lensOf(robot()), description }),
      { sample: () => (device ??= new Camera()).shoot(source.state, robot()) },
    ];
  };
  const depthRasteriser = new Rasteriser(DEPTH.width, DEPTH.height);
  const [second, secondSensor] = camera('robot_02.camera', 1, 12);
  // With two cameras to draw, a slow machine falls further behind.
  const secondCamera: [Channel, Sensor] = [{ ...second, stale_after_ms: 1000 }, secondSensor];
  return [
    camera('camera', 0, 15),
    [
      channel('depth', 'image/raw', 10, {
        format: 'depth32f',
        width: DEPTH.width,
        height: DEPTH.height,
        stride: DEPTH.width * Float32Array.BYTES_PER_ELEMENT,
        ...lensOf(source.state.robots[0]),
        max_range_m: DEPTH.rangeM,
        description: 'The camera’s view, as metres along its optical axis; 0 is no return.',
      }),
      { sample: () => depthImage(depthRasteriser, source.state) },
    ],
    [
      channel('lidar', 'pointcloud/xyz32', 10, {
        frame: LIDAR.frame,
        max_points: SCAN.columns * SCAN.ringsDeg.length,
        rings_deg: SCAN.ringsDeg,
        max_range_m: SCAN.rangeM,
        description: 'A full turn from the top of robot_01’s mast, ring by ring.',
      }),
      { sample: () => scanLidar(source.state) },
    ],
    [
      channel(
        'awp.tf',
        'proprio/json',
        30,
        Type.Object({ transforms: list('Each moving frame, in its parent.') }),
      ),
      { sample: () => json({ transforms: movingFrames(source.state) }) },
    ],
    [
      channel(
        'scene',
        'text/event+json',
        10,
        Type.Object({
          entities: list('Everything in the hall. A pose is the centre of the box that size_m gives.'),
          relations: list('on, carries and part_of.'),
        }),
      ),
      { sample: () => json(sceneGraph(source.state, source.heldRobots)) },
    ],
    [
      channel('proprio', 'proprio/json', 30, Proprioception),
      { sample: () => json(proprioception(source.state, source.state.robots[0])) },
    ],
    [
      channel('audio', 'audio/pcm', 10, {
        rate_hz: SAMPLE_RATE_HZ,
        channels: 1,
        sample_format: 's16le',
        description: 'robot_01’s microphone. A frame’s stamp is that of its last sample.',
      }),
      { recall: (steps) => listen(source.state, steps) },
    ],
    [
      {
        ...channel(
          'events',
          'text/event+json',
          4,
          Type.Object({
            events: list('What happened since the last frame: severity, kind, entity and text.'),
          }),
        ),
        loss_class: 'reliable',
      },
      {
        recall(steps) {
          const recent = source.state.log.filter(({ step }) => step > source.state.step - steps);
          return json({ events: recent.map(({ entry }) => entry) });
        },
      },
    ],
    [
      channel('robot_02.proprio', 'proprio/json', 30, Proprioception),
      { sample: () => json(proprioception(source.state, source.state.robots[1])) },
    ],
    ...(hasSecondCamera ? [secondCamera] : []),
  ];
}
