// Each action type once: what the manifest says of it, what it refuses, and how it runs.
import Type, { type Static, type TObject } from 'typebox';
import type { Pose } from '#shared/awp/schemas/common.ts';
import type { ActionType, Envelope } from '#shared/awp/schemas/manifest.ts';
import { canonicalId } from '#shared/awp/schemas/registry.ts';
import { RequestError } from '../../awp/host/refusal.ts';
import type { RunningAction } from '../../awp/host/world.ts';
import { yawOf } from '../sim/geometry.ts';
import { HALL, PLACES } from '../sim/layout.ts';
import { LIMITS } from '../sim/physics.ts';
import { CRATE_IDS, log, type DepotState, type Robot } from '../sim/state.ts';
import { driveTo, pick, place, supervised } from './errands.ts';
import type { Manoeuvre } from './manoeuvres.ts';
import { CLEARANCE, clearanceAt, FIXED_OBSTACLES } from './route.ts';
import { followSetpoints, InputChunk, playInput } from './teleoperation.ts';

interface Definition<Params> {
  vet?(params: Params): void;
  start(state: DepotState, robot: Robot, params: Params): RunningAction;
}

type Declaration = Omit<ActionType, 'params_schema'>;

/** The host checks params against the schema before it calls `vet` or `start`. */
function define<Schema extends TObject>(
  declaration: Declaration,
  schema: Schema,
  run: Definition<Static<Schema>>,
) {
  const type: ActionType = { ...declaration, params_schema: Object.fromEntries(Object.entries(schema)) };
  return { declaration: type, ...(run as Definition<unknown>) };
}

const params = <Properties extends Type.TProperties>(properties: Properties) =>
  Type.Object(properties, { additionalProperties: false });

export const BOUNDS = {
  frame: 'world',
  aabb_m: [
    [HALL.x[0], HALL.y[0], -0.1],
    [HALL.x[1], HALL.y[1], HALL.height],
  ],
} satisfies Envelope['spatial'];

const pose = Type.Unsafe<Pose>({
  $ref: `${canonicalId('common')}#/$defs/pose`,
  description: 'Where to stop and which way to face, in the frame world. Height and tilt are ignored.',
  default: { frame: 'world', p_m: [3, 0, 0], q: [0, 0, 0, 1] },
});

function validatePose({ pose: { frame, p_m, q } }: { pose: Pose }): void {
  const [[least, most], [x, y]] = [BOUNDS.aabb_m, p_m];
  if (frame !== BOUNDS.frame) throw new RequestError('AWP_PARAMS_INVALID', '/pose/frame must be "world"');
  if (Math.abs(Math.hypot(...q) - 1) > 0.05)
    throw new RequestError('AWP_PARAMS_INVALID', '/pose/q must have length 1');
  if (p_m.some((value, axis) => value < (least[axis] ?? 0) || value > (most[axis] ?? 0)))
    throw new RequestError(
      'AWP_ENVELOPE_EXCEEDED',
      `The hall spans (${least.join(', ')}) to (${most.join(', ')}) m.`,
    );
  if (clearanceAt({ x, y }, FIXED_OBSTACLES) < CLEARANCE)
    throw new RequestError(
      'AWP_PARAMS_INVALID',
      `/pose/p_m must be ${CLEARANCE.toFixed(2)} m or more from walls and racks`,
    );
}

const errand = (state: DepotState, robot: Robot, manoeuvre: Manoeuvre): RunningAction => ({
  steps: supervised(state, robot, manoeuvre),
});

const startDriving = (state: DepotState, robot: Robot, { p_m: [x, y], q }: Pose, topSpeed = LIMITS.speed) =>
  errand(state, robot, driveTo(state, robot, { x, y, yaw: yawOf(q) }, topSpeed));

const MOTION = { concurrency_group: 'motion', max_abort_ms: 1500 };
const ERRAND = {
  ...MOTION,
  duration: 'extended',
  preemption: ['replace', 'queue', 'reject'],
  max_queue: 4,
} satisfies Partial<Declaration>;
const HANDLING = { ...ERRAND, max_duration_ms: 180_000 };

export const ACTIONS = [
  define(
    {
      type: 'drive_to',
      ...ERRAND,
      description: 'Drive to a pose, around racks, crates and the other robot.',
    },
    params({
      pose,
      max_speed_mps: Type.Optional(
        Type.Number({
          minimum: 0.1,
          maximum: LIMITS.speed,
          default: LIMITS.speed,
          description: 'Top speed.',
        }),
      ),
    }),
    { vet: validatePose, start: (state, robot, it) => startDriving(state, robot, it.pose, it.max_speed_mps) },
  ),
  define(
    { type: 'pick', ...HANDLING, description: 'Drive to a crate and lift it. The forks must be empty.' },
    params({ entity: Type.String({ enum: CRATE_IDS, description: 'The crate to pick up.' }) }),
    { start: (state, robot, { entity }) => errand(state, robot, pick(state, robot, entity)) },
  ),
  define(
    {
      type: 'place',
      ...HANDLING,
      description: 'Drive to a free shelf slot or floor bay and set the crate down.',
    },
    params({
      entity: Type.String({ enum: PLACES.map(({ id }) => id), description: 'The slot or bay to fill.' }),
    }),
    { start: (state, robot, { entity }) => errand(state, robot, place(state, robot, entity)) },
  ),
  define(
    {
      type: 'stop',
      duration: 'instant',
      preemption: 'replace',
      concurrency_group: MOTION.concurrency_group,
      description: 'End whatever this robot is doing or waiting to do, and brake.',
    },
    params({}),
    {
      start(state, robot) {
        robot.stops++;
        log(state, robot, 'stopped', 'was told to stop');
        return { steps: [].values() };
      },
    },
  ),
  define(
    {
      type: 'rush_to',
      ...ERRAND,
      preemption: ['queue', 'replace'],
      requires_approval: true,
      description: `Drive to a pose above the site limit of ${LIMITS.speed} m/s. Approve only if nobody is in the aisle.`,
    },
    params({
      pose,
      speed_mps: Type.Number({
        minimum: LIMITS.speed,
        maximum: LIMITS.rushSpeed,
        default: 1.8,
        description: 'Top speed.',
      }),
    }),
    { vet: validatePose, start: (state, robot, it) => startDriving(state, robot, it.pose, it.speed_mps) },
  ),
  define(
    {
      type: 'drive',
      ...MOTION,
      duration: 'streaming',
      preemption: ['replace', 'reject'],
      command_channel: 'drive',

      description: 'Follow setpoints on the drive channel until cancelled.',
    },
    params({}),
    { start: (_state, robot) => followSetpoints(robot) },
  ),
  define(
    {
      type: 'input_chunk',
      ...ERRAND,
      concurrency_group: 'input',
      preemption: ['replace', 'queue'],
      description: 'Play keyboard or gamepad input. While it runs it overrides every other action but stop.',
    },
    InputChunk,
    { start: (_state, robot, chunk) => ({ steps: playInput(robot, chunk) }) },
  ),
];
