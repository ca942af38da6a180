import { burrow, grantsOf, quarry } from '../support/shaped-worlds.ts';
import {
  confirmMapping,
  homeWithout3d,
  LEFT_BUMPER,
  phaseOf,
  press,
  setPad,
  soon,
  START,
  WEST,
  whileArmed,
} from './driving.ts';
import { expect, observing, test } from './fixtures.ts';

const DPAD_LEFT = 14;

/** Takes control of a world that notes all that it is told, and confirms the proposed mapping. */
async function underControl({ studio, scriptedWorld, later }, manifest) {
  const heard = [];
  const view = manifest.observation_channels.at(-1);
  const world = await scriptedWorld({
    channels: manifest.observation_channels,
    manifest,
    ready: { granted: grantsOf(manifest) },
    results: (stamp) => ({
      'cmd.frame': ({ payload_b64 }) => heard.push(JSON.parse(Buffer.from(payload_b64, 'base64'))),
      'action.submit'({ action_id, type, params }) {
        heard.push(params.slots?.[0] ?? type);
        return { action_id, state: 'executing', received_ts_mono_ns: 0, ...stamp() };
      },
      'action.cancel': ({ action_id }) => ({ action_id, state: 'cancelled', status_seq: stamp().status_seq }),
      'world.reset'() {
        heard.push('reset');
        world.event('world_resetting');
      },
    }),
  });
  const { page } = await studio({
    ...observing(world.url),
    home: homeWithout3d(`test/${manifest.world.name}`),
  });
  await world.opened;
  const frames = setInterval(() => world.send(view.id, Buffer.alloc(12, 90)), 33);
  later(() => clearInterval(frames));
  await press(page, 'Take control…');
  await page.getByLabel('Ask for the reset grant').check();
  await press(page.getByRole('dialog'), 'Take control');
  await confirmMapping(page);
  return { page, heard };
}

test('the pad resets, arms again and saves; a stop rumbles; the world’s stop works from the past', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const { page, heard } = await underControl({ studio, scriptedWorld, later }, quarry());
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
  await expect(page.getByRole('button', { name: 'Calibrate the gamepad' })).toBeVisible();
  await page.getByRole('combobox', { name: 'Device' }).selectOption('Keyboard and mouse only');
  await expect(page.getByRole('button', { name: 'Arm', exact: true })).toBeVisible();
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
      await expect(page.getByText('Last stop: The operator disarmed')).toBeVisible({ timeout: 2000 });
      await soon(() => heard.at(-1)).toEqual({});
    } finally {
      for (const key of keys) await page.keyboard.up(key);
      await page.mouse.up({ button: 'right' });
    }
  });
});
