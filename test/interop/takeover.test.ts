import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { fileCommand } from '#test/support/file-commands.ts';
import { eventually, openLink, simForTest } from '#test/support/links.ts';
import { DEADMAN, input, latestOf } from '#test/support/operators.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { attach, serveForTest } from '#test/support/served-studio.ts';

test('a takeover of awp-sim’s arm brings its gripper along, into a dataset too, and a release frees both', async () => {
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
  const observer = await openLink(sim.url, { embodiments: [], subscribe: [{ channel: 'gripper_state' }] });
  const open = await eventually(() => latestOf(observer, 'gripper_state').width_m);
  await engine.markEpisode(id, 'start');
  // A busy machine may rightly disarm.
  await eventually(async () => {
    if (!(await engine.driveReadings(id))) await engine.arm(id, mapping);
    client.input = input({}, client.input.held.length > 0 ? [] : [DEADMAN, 'KeyC']);
    expect(latestOf(observer, 'gripper_state').width_m).toBeLessThan(open / 2);
  });
  await engine.markEpisode(id, 'success');

  const clip = await eventually(
    async () => (await engine.library()).entries.find(({ keptAs }) => keptAs === 'Episode 1: success').path,
  );
  const out = join(scratchFolder(), 'dataset');
  const { stderr } = await fileCommand(
    'export',
    clip,
    '--format',
    'lerobot',
    '--out',
    out,
    '--max-gap',
    '60',
  );
  expect(stderr).toContain('Wrote 1 episode');
  const [{ features }, stats] = ['info', 'stats'].map((name) =>
    JSON.parse(readFileSync(join(out, `meta/${name}.json`), 'utf8')),
  );
  const [action, state] = [
    ['action', 'actions.gripper_move.width_m'],
    ['observation.state', 'gripper_state.width_m'],
  ].map(([key, name]) => stats[key].min[features[key].names.indexOf(name)]);
  expect(action).toBe(0);
  expect(state).toBeLessThan(open);

  await engine.releaseControl(id);
  await eventually(() => openLink(sim.url, both));
});
