import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { burrow, grantsOf, quarry } from '../support/shaped-worlds.ts';
import { writeArm } from '../support/two-link-arm.ts';
import {
  confirmMapping,
  layoutsWithout3d,
  LEFT_BUMPER,
  phaseOf,
  press,
  safeSoon,
  setPad,
  soon,
  START,
  stillArmed,
  WEST,
  whileArmed,
} from './driving.ts';
import { expect, observing, test } from './fixtures.ts';

const [DPAD_LEFT, DPAD_RIGHT] = [14, 15];

/** Takes control of a world that notes all that it is told, and confirms the proposed mapping. */
async function underControl({ studio, scriptedWorld, later }, manifest, launch = {}) {
  const heard = [];
  let clamp;
  const view = manifest.observation_channels.at(-1);
  const world = await scriptedWorld({
    channels: manifest.observation_channels,
    manifest,
    ready: { granted: grantsOf(manifest) },
    results: (stamp) => ({
      'cmd.frame': ({ payload_b64 }) => heard.push(JSON.parse(Buffer.from(payload_b64, 'base64'))),
      'action.submit'({ action_id, type, params }) {
        heard.push(params.slots?.[0] ?? type);
        const stream = { frames_applied: 1, last_seq: 1, clamped_count: 1 };
        clamp = () => world.tellAll('action.status', { action_id, state: 'executing', stream, ...stamp() });
        return { action_id, state: 'executing', received_ts_mono_ns: 0, ...stamp() };
      },
      'action.cancel': ({ action_id }) => ({ action_id, state: 'cancelled', status_seq: stamp().status_seq }),
      'world.reset'() {
        heard.push('reset');
        world.event('world_resetting');
      },
    }),
  });
  const { page, home } = await studio({
    launch: { ...observing(world.url).launch, ...launch },
    preferences: layoutsWithout3d(`test/${manifest.world.name}`),
  });
  await world.opened;
  const frames = setInterval(() => world.send(view.id, Buffer.alloc(12, 90)), 33);
  later(() => clearInterval(frames));
  await press(page, 'Take control…');
  await page.getByLabel('Ask for the reset grant').check();
  await press(page.getByRole('dialog'), 'Take control');
  await confirmMapping(page);
  return { page, home, world, heard, clamp: () => clamp() };
}

test('the pad resets, arms again and saves; a stop and a clamp rumble; the world’s stop works from the past', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const { page, home, heard, clamp } = await underControl({ studio, scriptedWorld, later }, quarry());
  await page.getByLabel('Task of the demonstrations').fill('Tip the gravel');
  await page.keyboard.press('Enter');
  await page.evaluate(() => (globalThis.rumbles = []));
  await whileArmed(page, async () => {
    await setPad(page, { held: [DPAD_LEFT] });
    await soon(() => heard.at(-1)).toBe('reset');
    await expect(page.locator('.driving-hints')).toContainText(/Tip the gravel.*Arm and start/);
    expect(await page.evaluate(() => globalThis.rumbles)).toContain('dual-rumble');
    await setPad(page, { held: [START] });
    await expect(page.getByText(/^Recording episode/)).toBeVisible({ timeout: 2000 });
    await setPad(page, { axes: [-1, 0, 0, 0], held: [LEFT_BUMPER] });
    await soon(() => heard.at(-1).steer_rad).toBe(0.5);
    await page.evaluate(() => (globalThis.rumbles = []));
    clamp();
    await stillArmed(page, () =>
      soon(() => page.evaluate(() => globalThis.rumbles)).toEqual(['dual-rumble']),
    );
    await setPad(page, { held: [WEST] });
    await expect(page.getByTestId('episode-count')).toHaveText('1 of 50', { timeout: 2000 });
  });
  await page.keyboard.press('ControlOrMeta+p');
  await expect(phaseOf(page)).toHaveText('Disarmed');
  await page.keyboard.press('F4');
  await expect.poll(() => heard.at(-1)).toBe('stop');
  heard.length = 0;
  await press(page, 'Send stop');
  await expect.poll(() => heard).toEqual(['stop']);

  await page.keyboard.press('ControlOrMeta+p');
  await setPad(page, { mapping: '' });
  await expect(page.getByRole('button', { name: 'Calibrate the device' })).toBeVisible();
  await page.getByRole('combobox', { name: 'Device' }).selectOption('Keyboard and mouse only');
  await expect(page.getByRole('button', { name: 'Arm', exact: true })).toBeVisible();

  await page.getByLabel('Goal').fill('20');
  await expect
    .poll(() => readFileSync(join(home, 'settings.json'), 'utf8'))
    .toMatch(/"episodeGoal": 20[^]*"chosenPad": "none"|"chosenPad": "none"[^]*"episodeGoal": 20/);
  await page.reload();
  await page.getByRole('radio', { name: 'Teleop' }).click();
  await setPad(page);
  await expect(page.getByRole('combobox', { name: 'Device' })).toHaveValue('none');
  await expect(page.getByTestId('episode-count')).toHaveText(/ of 20$/);
});

test('a game gets its own keys and the locked mouse, and losing the lock disarms', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  // A window on a busy machine shows no frame within 150 ms; the integration tests hold that limit.
  const { page, heard } = await underControl(
    { studio, scriptedWorld, later },
    burrow({ maxBasisAgeMs: 500 }),
  );
  const keys = ['KeyV', 'Space', 'ControlLeft'];
  await whileArmed(page, async () => {
    await page.locator('.driving-view').click();
    await expect(page.getByText('Esc frees the mouse')).toBeVisible({ timeout: 2000 });
    try {
      for (const key of keys) await page.keyboard.down(key);
      await page.mouse.down({ button: 'right' });
      await soon(() => heard.at(-1)?.keys).toEqual(['Space', 'ControlLeft', 'MouseRight']);
      heard.length = 0;
      // An injected pointer has no motion of its own under a lock.
      await page.evaluate(() => dispatchEvent(new MouseEvent('mousemove', { movementX: 25, movementY: -3 })));
      await soon(() => heard).toContainEqual(expect.objectContaining({ mouse_dx: 25, mouse_dy: -3 }));
      await page.evaluate(() => document.exitPointerLock());
      await safeSoon(() => heard.at(-1)).toEqual({});
      await expect(page.getByText('Last stop: The operator disarmed')).toBeVisible({ timeout: 2000 });
    } finally {
      for (const key of keys) await page.keyboard.up(key);
      await page.mouse.up({ button: 'right' });
    }
  });
});

test('a link is jogged by the rows of the mapping, says what slows it, and gives way to its joints', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const manifest = quarry();
  const q_rad = { type: 'array', items: { type: 'number' }, minItems: 2, maxItems: 2 };
  const schema = { type: 'object', properties: { q_rad: { ...q_rad, names: ['shoulder', 'elbow'] } } };
  Object.assign(manifest.observation_channels[0], { schema, stale_after_ms: 60_000 });
  manifest.command_channels[0].schema = schema;
  const launch = { model: [writeArm()] };
  const { page, heard, world } = await underControl({ studio, scriptedWorld, later }, manifest, launch);
  world.send('cab', { q_rad: [0, 2] });
  await page.getByRole('tab', { name: 'Mapping' }).click();
  await page.getByLabel('Jog the link').selectOption('fore');
  await setPad(page, { axes: [-1, 0, 0, 0] });
  await expect(page.getByRole('row', { name: /^y of fore/ })).toContainText('0.040 m/s');
  await confirmMapping(page);
  const hints = page.locator('.driving-hints');
  await whileArmed(page, async () => {
    await setPad(page, { axes: [-1, 0, 0, 0], held: [LEFT_BUMPER] });
    await soon(() => heard.at(-1).q_rad?.[0]).toBeGreaterThan(0);
    await setPad(page, { axes: [0, -1, 0, 0], held: [LEFT_BUMPER] });
    await expect(hints).toContainText('Slowed near a singularity', { timeout: 2000 });
    await setPad(page, { held: [DPAD_RIGHT] });
    await expect(hints).toContainText('Sticks: shoulder, elbow', { timeout: 2000 });
    await setPad(page, { axes: [1, 0, 0, 0], held: [LEFT_BUMPER] });
    await soon(() => heard.at(-1).q_rad[1]).toBeLessThan(2);
  });
});
