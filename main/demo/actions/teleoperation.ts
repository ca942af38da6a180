// The actions by which a person drives: setpoints on a command channel, and chunks of device input.
import Type, { type Static } from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { tryDecodeJson } from '#shared/codecs/json.ts';
import { ActionFailure, type RunningAction, type StepReport } from '../../awp/host/world.ts';
import { clamp } from '../sim/geometry.ts';
import { LIMITS } from '../sim/physics.ts';
import { STEPS_PER_SECOND, type Command, type Robot } from '../sim/state.ts';

const { Optional } = Type;
const within = (limit: number, description: string) =>
  Type.Number({ minimum: -limit, maximum: limit, description });

export const Setpoint = Type.Object({
  v_mps: within(LIMITS.speed, 'Speed; positive is forward.'),
  yaw_rate_radps: within(LIMITS.turnRate, 'Turn rate; positive is to the left.'),
  lift_mps: Optional(within(LIMITS.liftRate, 'Fork speed; positive is up.')),
});

function readSetpoint(payload: Uint8Array): Static<typeof Setpoint> | undefined {
  const value = tryDecodeJson(payload);
  return violations(Setpoint, value).length === 0 ? (value as Static<typeof Setpoint>) : undefined;
}

export function followSetpoints(robot: Robot): RunningAction {
  let command: Command = {};
  function* hold(): Generator<StepReport, void> {
    for (;;) {
      robot.command = command;
      yield {};
    }
  }
  return {
    steps: hold(),
    command(payload) {
      const setpoint = readSetpoint(payload);
      if (!setpoint) return 'dropped';
      command = { speed: setpoint.v_mps, turnRate: setpoint.yaw_rate_radps, liftRate: setpoint.lift_mps };
      return 'applied';
    },
  };
}

/** One input slot is one lockstep advance (AWP-GAM-002). */
export const STEPS_PER_SLOT = 3;

const KEYS = {
  forward: ['KeyW', 'ArrowUp', 'GamepadDpadUp'],
  backward: ['KeyS', 'ArrowDown', 'GamepadDpadDown'],
  left: ['KeyA', 'ArrowLeft', 'GamepadDpadLeft'],
  right: ['KeyD', 'ArrowRight', 'GamepadDpadRight'],
  raise: ['KeyE', 'GamepadNorth'],
  lower: ['KeyQ', 'GamepadSouth'],
};

const closedObject = { additionalProperties: false };
const axis = (description: string) => Optional(within(1, description));
const trigger = (description: string) => Optional(Type.Number({ minimum: 0, maximum: 1, description }));

/** The normative schema, narrowed only as AWP-GAM-001 allows. */
export const InputChunk = Type.Object(
  {
    slot_ms: Type.Unsafe<number>({
      type: 'integer',
      const: (1000 * STEPS_PER_SLOT) / STEPS_PER_SECOND,
      default: (1000 * STEPS_PER_SLOT) / STEPS_PER_SECOND,
      description: 'Length of each slot.',
    }),
    slots: Type.Array(
      Type.Object(
        {
          keys: Optional(
            Type.Array(Type.Unsafe<string>({ enum: Object.values(KEYS).flat() }), {
              uniqueItems: true,
              description:
                'Held keys. W A S D, the arrows and the D-pad drive; E and Q raise and lower the forks.',
            }),
          ),
          sticks: Optional(
            Type.Object(
              {
                left_x: axis('Turns; positive is to the right.'),
                left_y: axis('Drives; negative is forward.'),
                right_x: axis('Turns, like the left stick.'),
                right_y: axis('Moves the forks; negative is up.'),
              },
              closedObject,
            ),
          ),
          triggers: Optional(
            Type.Object({ left: trigger('Reverses.'), right: trigger('Drives forward.') }, closedObject),
          ),
        },
        closedObject,
      ),
      { minItems: 1, maxItems: 100, description: 'Device states, in order.' },
    ),
  },
  closedObject,
);
type InputChunk = Static<typeof InputChunk>;

function commandOf({ keys = [], sticks = {}, triggers = {} }: InputChunk['slots'][number]): Command {
  const held = (names: string[]) => Number(names.some((name) => keys.includes(name)));
  const { left_x = 0, left_y = 0, right_x = 0, right_y = 0 } = sticks;
  const { left = 0, right = 0 } = triggers;
  return {
    speed: LIMITS.speed * clamp(held(KEYS.forward) - held(KEYS.backward) - left_y + right - left, 1),
    turnRate: LIMITS.turnRate * clamp(held(KEYS.left) - held(KEYS.right) - left_x - right_x, 1),
    liftRate: LIMITS.liftRate * clamp(held(KEYS.raise) - held(KEYS.lower) - right_y, 1),
  };
}

export function* playInput(robot: Robot, { slots }: InputChunk): Generator<StepReport, void> {
  const { stops } = robot;
  for (const [index, slot] of slots.entries()) {
    for (let step = 1; step <= STEPS_PER_SLOT; step++) {
      if (robot.stops !== stops) throw new ActionFailure('x-awpstudio.stopped', 'A stop action ended it.');
      robot.manual = commandOf(slot);
      const isSlotOver = step === STEPS_PER_SLOT;
      // Returning with the last command, not after it, completes the chunk in the advance of its last slot.
      if (isSlotOver && index === slots.length - 1) return;
      yield { progress: (index + Number(isSlotOver)) / slots.length, committed: !isSlotOver };
    }
  }
}
