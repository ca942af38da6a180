import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { confirmMapping } from '#shared/control/teleop/mapping.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { drivenManifest } from '../support/driven-world.ts';
import { ROOT } from '../support/environment.ts';
import { eventually, problemOf } from '../support/links.ts';
import { scratchFolder } from '../support/processes.ts';
import { attach, serveForTest } from '../support/served-studio.ts';
import { startSmallWorld } from '../support/small-world.ts';

const WORLD = 'test/small';

/** Two worlds of one name and manifest, as a simulator and its robot are. */
async function openTwins(home) {
  const { engine } = await attach(await serveForTest([], { AWP_STUDIO_HOME: home }));
  async function open() {
    const { url } = await startSmallWorld({
      initialize: () => drivenManifest(),
      'session.transfer': () => ({ transfer_token: 'tt_for_the_next_agent', expires_in_ms: 30_000 }),
    });
    const id = await engine.connect({ address: { url } });
    await eventually(() => engine.open(id, { mode: 'streaming', embodiments: ['arm_01'], subscribe: [] }));
    return { id, url };
  }
  return { engine, sim: await open(), robot: await open() };
}

test('what was confirmed or run on a simulator is only offered for a robot of the same name', async () => {
  const home = scratchFolder();
  const preferences = { [WORLD]: { handBackCommand: 'from-before' } };
  writeFileSync(
    join(home, 'settings.json'),
    JSON.stringify({ version: 1, theme: 'dark', savedWorlds: [], preferences }),
  );
  const { engine, sim, robot } = await openTwins(home);

  const [proposal] = proposeMappings(drivenManifest(), 'arm_01', false);
  const mapping = confirmMapping(proposal, drivenManifest(), sim.url);
  expect((await problemOf(engine.arm(robot.id, mapping))).title).toBe('The mapping is not confirmed');
  // There it gets as far as the grants, which this world does not give.
  expect((await problemOf(engine.arm(sim.id, mapping))).title).toContain('servo');

  expect(await engine.handBackCommand(sim.id, WORLD)).toEqual({ offered: 'from-before' });
  const command = `"${process.execPath}" -e 0`;
  await engine.runHandBack(sim.id, WORLD, command);
  expect(await engine.handBackCommand(sim.id, WORLD)).toEqual({ own: command });
  expect(await engine.handBackCommand(robot.id, WORLD)).toEqual({ offered: command });
});

test('settings with a calibration and a command for each address open whole', async () => {
  const [home, sample] = [scratchFolder(), join(ROOT, 'test/formats/settings-v1-driving.json')];
  copyFileSync(sample, join(home, 'settings.json'));
  const { engine } = await attach(await serveForTest([], { AWP_STUDIO_HOME: home }));
  const { padLayouts, chosenPad, preferences } = JSON.parse(readFileSync(sample, 'utf8'));
  expect(await engine.padLayouts()).toEqual(padLayouts);
  expect(await engine.chosenPad()).toBe(chosenPad);
  expect(await engine.preferences(WORLD)).toEqual(preferences[WORLD]);
});
