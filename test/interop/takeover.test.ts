import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parquetReadObjects } from 'hyparquet';
import { expect, test } from 'vitest';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { fileCommand } from '#test/support/file-commands.ts';
import { eventually, openLink, simForTest } from '#test/support/links.ts';
import { DEADMAN, input, latestOf } from '#test/support/operators.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { attach, serveForTest } from '#test/support/served-studio.ts';

test('a takeover of awp-sim’s arm brings its gripper along, and exports with the agent’s run and an ordinary drive', async () => {
  const sim = await simForTest('--features', 'transfer,gripper,servo', '--watchdog-ms', '20000');
  const client = await attach(await serveForTest());
  client.input = input();
  const { engine } = client;
  const subscribe = [{ channel: 'proprio' }, { channel: 'gripper_state' }];
  const both = { mode: 'streaming', embodiments: ['arm_01', 'gripper_01'], subscribe };
  await engine.startTap({ world: { url: sim.url }, port: 0 });
  const tapUrl = await eventually(() => client.states.at(-1).taps[0].url);
  const { link } = await openLink(tapUrl, both);
  const agent = await eventually(() => client.states.at(-1).sources.find((it) => it.tap?.agent.session).id);
  await link.submit({ embodiment_id: 'arm_01', type: 'servo', params: {} });
  await eventually(() => {
    link.controls().command('servo_arm', Buffer.from('{"v_mps":[0.05,0,0]}'));
    expect(latestOf({ link }, 'proprio').p_m[0]).toBeGreaterThan(0.01);
  });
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
  const agentsEndNs = async () => (await engine.listEpisodes(agent)).episodes[0].toNs;
  const takenNs = await agentsEndNs();
  async function demonstrate(key, isDone) {
    await engine.markEpisode(id, 'start');
    // A busy machine may rightly disarm.
    await eventually(async () => {
      if (!(await engine.driveReadings(id))) await engine.arm(id, mapping);
      client.input = input({}, client.input.held.length > 0 ? [] : [DEADMAN, key]);
      expect(isDone(latestOf(observer, 'gripper_state').width_m)).toBe(true);
    });
    await engine.markEpisode(id, 'success');
  }
  await demonstrate('KeyC', (width) => width < open / 2);
  expect(await agentsEndNs()).toBe(takenNs);

  // The same recording now gets the gripper's channel itself, which it could not if the release had kept either.
  await engine.releaseControl(id);
  await engine.takeControl(id, { ...request, takeover: undefined });
  await demonstrate('KeyO', (width) => width > 0.9 * open);

  const [{ id: first }] = (await engine.listEpisodes(id)).episodes;
  await engine.editEpisodes(id, [{ id: first, outcome: 'failure' }]);
  await eventually(() => {
    const { saved } = client.states.at(-1).sources.find((it) => it.id === id).control.teleop;
    expect(saved).toEqual({ successes: 1, failures: 1 });
  });

  await link.close();
  for (const source of [id, agent]) await eventually(() => engine.remove(source));
  const paths = (await engine.library()).entries.map(({ path }) => path);
  const out = join(scratchFolder(), 'dataset');
  const flags = ['--format', 'lerobot', '--out', out, '--max-gap', '60', '--all'];
  const { stderr } = await fileCommand('export', ...paths, ...flags);
  expect(stderr).toContain('Wrote 3 episodes');
  const file = new Uint8Array(readFileSync(join(out, 'data/chunk-000/file-000.parquet'))).buffer;
  const rows = await parquetReadObjects({ file });
  const summaries = [0, 1, 2].map((index) => {
    const own = rows.filter(({ episode_index }) => Number(episode_index) === index);
    const last = own.at(-1);
    const grip = last.action.at(-1) === 0 ? 'closing' : 'open';
    return `${own.every(({ intervention }) => intervention) ? 'person' : 'agent'} ${grip}`;
  });
  expect(summaries.sort()).toEqual(['agent open', 'person closing', 'person open']);
  const closing = rows.filter(({ action }) => action.at(-1) === 0);
  expect(Math.min(...closing.map((row) => row['observation.state'].at(-1)))).toBeLessThan(0.9 * open);
});
