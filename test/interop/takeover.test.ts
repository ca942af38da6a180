import { expect, test } from 'vitest';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { auditLines, eventually, openLink, simForTest } from '#test/support/links.ts';
import { DEADMAN, input } from '#test/support/operators.ts';
import { attach, serveForTest } from '#test/support/served-studio.ts';

test('a takeover of awp-sim’s arm brings its gripper along, and a release frees both', async () => {
  const sim = await simForTest('--features', 'transfer,gripper,servo', '--watchdog-ms', '20000');
  let now = input();
  const client = await attach(await serveForTest(), { sampleInput: () => now });
  const { engine } = client;
  const both = { mode: 'streaming', embodiments: ['arm_01', 'gripper_01'], subscribe: [] };
  await engine.startTap({ world: { url: sim.url }, port: 0 });
  const tap = await eventually(() => (expect(client.state.taps).toHaveLength(1), client.state.taps[0]));
  const { link } = await openLink(tap.url, both);
  const agent = await eventually(() => client.state.sources.find((it) => it.tap?.agent.session).id);
  const request = {
    embodiment: 'arm_01',
    companions: ['gripper_01'],
    mode: 'streaming',
    takeover: { agent },
  };
  const id = await engine.takeControl(agent, request);

  const mapping = confirmMapping(proposeMappings(link.manifest, 'arm_01', false)[0], link.manifest, sim.url);
  const gripped = () =>
    auditLines(sim).some((line) => JSON.stringify(line).includes('"type":"gripper_move","params"'));
  // A busy machine may rightly disarm.
  await eventually(async () => {
    if (!(await engine.driveReadings(id))) await engine.arm(id, mapping);
    now = input({}, now.held.length > 0 ? [] : [DEADMAN, 'KeyC']);
    expect(gripped()).toBe(true);
  });

  await engine.releaseControl(id);
  await eventually(() => openLink(sim.url, both));
});
