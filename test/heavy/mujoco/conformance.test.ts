import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { runConformance } from '#test/support/conformance.ts';
import { mujocoPeer } from '#test/support/environment.ts';
import { startGym } from '#test/support/gym.ts';
import { scratchFolder } from '#test/support/processes.ts';

const TOKEN = 'conformance-agent';
const torques = (torque) => Array(7).fill(torque);

const ENVIRONMENTS = [
  { id: 'CartPole-v1', rateHz: 50, actions: [0, 1, 0], invalid: 2, kwargs: {} },
  // Software takes most of a core to draw the usual size, which would starve the suite.
  {
    id: 'Pusher-v5',
    rateHz: 20,
    actions: [0.5, -0.5, 1].map(torques),
    invalid: torques(9),
    kwargs: { width: 96, height: 96 },
  },
];
const CASES = ENVIRONMENTS.flatMap((it) => ['lockstep', 'streaming'].map((mode) => ({ ...it, mode })));

const EXERCISED = {
  lockstep: ['AWP-REP-001', 'AWP-TIM-003', 'AWP-PRM-006', 'AWP-MOD-001'],
  streaming: ['AWP-CMD-005', 'AWP-SAF-004', 'AWP-DAT-003', 'AWP-MOD-001'],
};

test.for(CASES)(
  'awp-conformance finds no failure in a $mode $id',
  { timeout: 900_000 },
  async ({ id, mode, rateHz, actions, invalid, kwargs }, { expect, onTestFinished }) => {
    const flags = ['--mode', mode, '--watchdog-ms', '4000', '--kwargs', JSON.stringify(kwargs)];
    const bridge = await startGym(mujocoPeer('python'), id, flags, { AWP_TOKEN: TOKEN });
    onTestFinished(() => bridge.stop());
    // In streaming, a move has to outlast the watchdog.
    const steps = mode === 'lockstep' ? 30 : 6 * rateHz;
    const fixture = join(scratchFolder(), 'fixture.json');
    writeFileSync(
      fixture,
      JSON.stringify({
        moves: actions.map((action, at) => ({ type: 'step', params: { action, steps: steps + at } })),
        extended_min_ms: 5000,
        extended_min_ticks: 20,
        invalid: { type: 'step', params: { action: invalid } },
        servo: {
          action: { type: 'drive', params: {} },
          setpoint: { action: actions[0] },
          violation: { action: invalid },
        },
      }),
    );

    const suite = await runConformance(['world', bridge.url, '--fixture', fixture, '--json'], {
      AWP_TOKEN: TOKEN,
    });
    const { requirements } = JSON.parse(suite.stdout);
    const failures = requirements.filter(({ outcome }) => outcome === 'fail');
    expect(failures, failures.map(({ detail }) => detail).join('\n')).toEqual([]);
    const passed = requirements.filter(({ outcome }) => outcome === 'pass').map((it) => it.id);
    const snapshots = id === 'Pusher-v5' && mode === 'lockstep' ? ['AWP-REP-002'] : [];
    expect(passed).toEqual(expect.arrayContaining([...EXERCISED[mode], ...snapshots]));
    expect(bridge.output.stderr.trim().split('\n')).toHaveLength(1);
  },
);
