import { expect, panel } from './fixtures.ts';

export const [LEFT_BUMPER, RIGHT_BUMPER, START, WEST] = [4, 5, 9, 2];

/** Preferences whose layouts have no 3D view: software WebGL stalls the window for longer than driving allows. */
export function layoutsWithout3d(worldKey) {
  const tabs = (share, ...kinds) => ({ share, tabs: kinds.map((kind) => ({ kind })), active: 0 });
  const layout = (...children) => ({ format: 'awp-studio.layout', version: 1, root: { share: 1, children } });
  const plain = layout(tabs(1, 'actions'));
  const teleop = layout(
    { share: 3, children: [tabs(1, 'driving-view'), tabs(1, 'sticks', 'mapping')] },
    tabs(1, 'drive'),
  );
  return { [worldKey]: { layouts: { inspect: plain, 'inspect-tapped': plain, teleop } } };
}

/** Plugs in a pad, standard unless it has a `mapping`, with these sticks and buttons; `null` unplugs it. */
export const setPad = (page, state = {}) =>
  page.evaluate((pad) => {
    const buttons = Array.from({ length: 17 }, (_, at) => ({
      pressed: pad?.held?.includes(at) ?? false,
      value: 0,
    }));
    const axes = pad?.axes ?? [0, 0, 0, 0];
    navigator.getGamepads = () => [
      pad && {
        id: 'Scripted pad',
        index: 0,
        connected: true,
        mapping: pad.mapping ?? 'standard',
        axes,
        buttons,
        vibrationActuator: { playEffect: async (type) => globalThis.rumbles?.push(type) },
      },
    ];
  }, state);

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const phaseOf = (page) => page.getByTestId('drive-phase');
export const controlOf = (page) => page.getByTestId('control-status');

export async function confirmMapping(page) {
  await press(page, 'Check the mapping');
  await press(page, 'Confirm');
  await expect(page.getByText('Confirmed', { exact: true })).toBeVisible();
  await page.getByRole('tab', { name: 'Sticks' }).click();
}

/** The stops that a busy machine may rightly cause at any time. */
const STALLS = [
  'The controls were not read in time',
  'The driving view went stale',
  'The window stopped responding',
];
const MAX_TRIES = 10;

const NOT_READY = new RegExp([...STALLS, 'The driving view shows nothing yet'].join('|'));

/** Presses Arm again only if the panel says that the machine was too slow. Any other refusal fails the test. */
async function armFromRest(page, pad) {
  const drive = panel(page, 'Drive');
  const saysNotReady = async () => NOT_READY.test(await drive.textContent());
  for (;;) {
    await page.keyboard.press('Escape');
    for (const key of ['Space', 'KeyW', 'KeyA']) await page.keyboard.up(key);
    await page.mouse.up();
    await setPad(page, pad);
    await press(drive, 'Arm');
    await expect(drive).toContainText(new RegExp(`Armed|${NOT_READY.source}`));
    try {
      // The panel does not tell an earlier stall from a new one of the same kind.
      return await expect(phaseOf(page)).toHaveText('Armed', { timeout: 1500 });
    } catch (error) {
      if (!(await saysNotReady())) throw error;
    }
  }
}

/**
 * Arms from rest and runs `drive`, whose failure stands unless a stall disarmed it. Before it causes a stop itself,
 * `drive` passes that stop's text to its argument, so that the stop is not taken for a stall. It checks that the machine
 * has stopped with `expectSafe`, so only the setting up of a stop is ever tried again.
 */
export async function whileArmed(page, drive, pad = {}) {
  for (let tries = 1; ; tries++) {
    await armFromRest(page, pad);
    let provoked;
    try {
      return await drive((text) => (provoked = text));
    } catch (error) {
      // Behind a dialog, the Drive panel has no role to be found by.
      const lastStop = page.getByText(/^Last stop/).first();
      const said = await lastStop.textContent({ timeout: 500 }).catch(() => '');
      if (tries === MAX_TRIES || !STALLS.some((text) => text !== provoked && said.includes(text)))
        throw error;
    }
  }
}

/** Does `take` within one try of `whileArmed`, which fails unless the drive outlasts it. */
export async function stillArmed(page, take) {
  const taken = await take();
  expect(await phaseOf(page).textContent()).toBe('Armed');
  return taken;
}

/** Within one try of `whileArmed`. */
export const soon = (read) => expect.poll(read, { timeout: 2000, intervals: [25] });

/** For what must hold of any stop, a stall's too. Its failure is the test's, whatever a later try of `whileArmed` finds. */
export const expectSafe = expect.configure({ soft: true, timeout: 2000 });
export const safeSoon = (read) => expectSafe.poll(read, { intervals: [25] });

/** Arms a robot of Depot, steers it by keys until it is measured to turn, and lets go. */
export async function turnLeft(page) {
  const turn = panel(page, 'Drive')
    .getByRole('row', { name: /yaw_rate/ })
    .getByRole('cell')
    .last();
  await whileArmed(page, async () => {
    for (const key of ['Space', 'KeyA']) await page.keyboard.down(key);
    await soon(async () => Number(await turn.textContent())).toBeGreaterThan(0.3);
  });
  for (const key of ['Space', 'KeyA']) await page.keyboard.up(key);
}
