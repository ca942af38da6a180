import { expect, it } from 'vitest';
import { fileCommand } from '#test/support/file-commands.ts';
import { smallManifest, startSmallWorld } from '#test/support/small-world.ts';

const TOKEN = 'a-long-secret-token';

function worldWith(change = () => undefined) {
  const manifest = smallManifest();
  change(manifest);
  return startSmallWorld({ initialize: () => manifest });
}
const bearerOf = ({ controls }) => controls[0].request.headers.authorization;
const limit = (embodiment, max_velocity_mps) => ({ embodiment, on_violation: 'reject', max_velocity_mps });

it('checks a live world without opening a session', async () => {
  const world = await worldWith();
  const { code, stdout } = await fileCommand('check', world.url, '--token', TOKEN);
  expect([code, stdout, bearerOf(world)]).toEqual([0, '0 errors, 0 warnings\n', `Bearer ${TOKEN}`]);
  expect(world.received.map(({ method }) => method)).toEqual(['initialize']);

  const held = await fileCommand('check', world.url, '--profile', 'robotics');
  expect(held).toMatchObject({ code: 1, stdout: expect.stringContaining('manifest: error AWP-ROB-007') });
  expect((await fileCommand('check', world.url, '--profile', 'toaster')).code).toBe(2);
});

it('reports an invalid manifest, and never the token', async () => {
  const { url } = await worldWith(({ embodiments }) => embodiments[0].channels.push(TOKEN, 'nose'));
  const { code, stdout, json } = await fileCommand('check', url, '--token', TOKEN, '--json');
  expect(code).toBe(1);
  expect(json.findings).toContainEqual(expect.objectContaining({ file: url, rule: 'AWP-MAN-001', count: 1 }));
  expect(stdout).not.toContain(TOKEN);

  const refused = await fileCommand('check', `${url}/?token=${TOKEN}`, '--json');
  expect(refused).toMatchObject({ code: 2, json: { findings: [{ rule: 'FILE-UNREADABLE' }] } });
  expect(refused.stdout + refused.stderr).not.toContain(TOKEN);
  expect(await fileCommand('diff', url, url)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('World A: The manifest is invalid'),
  });
});

it('names each difference between two live worlds, which have a token each', async () => {
  const sim = await worldWith((manifest) => {
    manifest.safety_policy.envelopes = [limit('base', 2), limit('arm_01', 1)];
    manifest.action_schemas[0].params_schema.required = ['times', 'hand'];
  });
  const robot = await worldWith((manifest) => {
    manifest.world.name = 'robot';
    manifest.safety_policy.envelopes = [limit('arm_01', 0.25), limit('base', 2)];
    manifest.observation_channels[0].rate_hz = 5;
    const [wave] = manifest.action_schemas;
    wave.preemption = ['replace'];
    wave.params_schema.required = ['hand', 'times'];
    wave.params_schema.properties.times.maximum = 3;
  });
  const { code, stdout } = await fileCommand('diff', sim.url, robot.url, '--token-b', TOKEN);
  expect([code, bearerOf(sim), bearerOf(robot)]).toEqual([1, undefined, `Bearer ${TOKEN}`]);
  expect(stdout.trimEnd().split('\n')).toEqual([
    'A is small 1 (test), and B is robot 1 (test).',
    'observation_channels › joints › rate_hz: 10 in A, 5 in B',
    'action_schemas › wave › params_schema › properties › times › maximum: only in B: 3',
    'safety_policy › envelopes › arm_01 › max_velocity_mps: 1 in A, 0.25 in B',
    '3 differences',
  ]);
  const { json } = await fileCommand('diff', sim.url, robot.url, '--json');
  expect(json.differences[0]).toEqual({ path: ['observation_channels', 'joints', 'rate_hz'], a: 10, b: 5 });
  expect(await fileCommand('diff', sim.url, sim.url, '--json')).toMatchObject({
    code: 0,
    json: { same: true },
  });
  expect((await fileCommand('diff', sim.url, 'run.mcap')).code).toBe(2);
});
