import { distance } from './geometry.ts';
import { STEP_S, STEPS_PER_SECOND, type DepotState, type LogEntry, type Robot, type Tone } from './state.ts';

const STEPS_KEPT = 2 * STEPS_PER_SECOND;
const MAINS_HUM_HZ = 100;
const REVERSING_HZ = 1100;
const KNOCK_STEPS = 18;
const KNOCKS: Partial<Record<LogEntry['kind'], { hz: number; level: number }>> = {
  picked: { hz: 180, level: 0.25 },
  placed: { hz: 140, level: 0.35 },
  collision: { hz: 80, level: 0.55 },
};

const steady = (state: DepotState, hz: number, level: number): Tone => ({
  hz,
  level,
  cycles: (state.step * STEP_S * hz) % 1,
});

function tonesOf(state: DepotState, robot: Robot): Tone[] {
  const effort = Math.abs(robot.speed) + 0.35 * Math.abs(robot.turnRate) + 0.5 * Math.abs(robot.liftRate);
  const [hz, cycles, level] = [110 + 190 * effort, robot.motorCycles, 0.2 * Math.min(1, effort)];
  robot.motorCycles = (cycles + hz * STEP_S) % 1;
  const tones = [
    { hz, cycles, level },
    { hz: 3 * hz, cycles: 3 * cycles, level: level / 4 },
  ];
  if (robot.speed < 0 && (state.step * STEP_S) % 0.6 < 0.25) tones.push(steady(state, REVERSING_HZ, 0.15));
  for (const { step, entry } of state.log.slice(-4)) {
    const [knock, fade] = [KNOCKS[entry.kind], 1 - (state.step - step) / KNOCK_STEPS];
    if (knock && fade > 0 && entry.entity === robot.id)
      tones.push(steady(state, knock.hz, knock.level * fade ** 2));
  }
  return tones;
}

/** Adds what the first robot's microphone heard in the step just taken. */
export function recordSound(state: DepotState): void {
  const heard = state.robots.flatMap((robot) => {
    const loudness = 1 / (1 + distance(robot, state.robots[0]) / 3);
    return tonesOf(state, robot).map((tone) => ({ ...tone, level: tone.level * loudness }));
  });
  state.sound.push([steady(state, MAINS_HUM_HZ, 0.008), ...heard.filter(({ level }) => level > 0)]);
  if (state.sound.length > STEPS_KEPT) state.sound.shift();
}
