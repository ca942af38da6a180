import { expect, test } from 'vitest';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { auditLines, eventually, openLink, simForTest } from '#test/support/links.ts';
import { DEADMAN, input } from '#test/support/operators.ts';
import { attach, serveForTest } from '#test/support/served-studio.ts';

test('a takeover of awp-sim’s arm brings its gripper along, and a release frees both', async () => {
  const sim = await simForTest('--features', 'transfer,gripper,servo', '--watchdog-ms', '20000');
  const client = await attach(await serveForTest());
  client.input = input();
  const { engine } = client;
  const both = { mode: 'streaming', embodiments: ['arm_01', 'gripper_01'], subscribe: [] };
  await engine.startTap({ world: { url: sim.url }, port: 0 });
  const tapUrl = await eventually(() => client.states.at(-1).taps[0].url);
  const { link } = await openLink(tapUrl, both);
  const agent = await eventually(() => client.states.at(-1).sources.find((it) => it.tap?.agent.session).id);
  const request = {
    embodiment: 'arm_01',
    companions: ['gripper_01'],
    mode: 'streaming',
    takeover: { agent },
  };
  const id = await engine.takeControl(agent, request);

  const mapping = confirmMapping(proposeMappings(link.manifest, 'arm_01', false)[0], link.manifest, sim.url);
  const gripped = () =>
    auditLines(sim).some((line) => /action\.submit.*gripper_move/.test(JSON.stringify(line)));
  // A busy machine may rightly disarm.
  await eventually(async () => {
    if (!(await engine.driveReadings(id))) await engine.arm(id, mapping);
    client.input = input({}, client.input.held.length > 0 ? [] : [DEADMAN, 'KeyC']);
    expect(gripped()).toBe(true);
  });

  await engine.releaseControl(id);
  await eventually(() => openLink(sim.url, both));
});
