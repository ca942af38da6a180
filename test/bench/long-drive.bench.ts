import { setTimeout } from 'node:timers/promises';
import { confirmMapping, LEFT_BUMPER, phaseOf, press } from '../e2e/driving.ts';
import { showDepot } from '../e2e/demo-tabs.ts';
import { expect, panel } from '../e2e/fixtures.ts';
import { report, under } from './figures.ts';
import { test } from './fixtures.ts';

const DRIVE_S = Number(process.env.DRIVE_S ?? 600);
const LOOK_MS = 3000;

/** Runs in the studio's page: a pad that circles while armed, and the highest ages that the Drive panel shows. */
function circle(deadman) {
  let isArmed = false;
  globalThis.highest = {};
  setInterval(() => {
    isArmed = document.querySelector('[data-testid=drive-phase]').textContent === 'Armed';
    for (const { firstChild, lastChild } of document.querySelectorAll('.drive-gauges > div')) {
      const [name, ms] = [firstChild.textContent, parseInt(lastChild.textContent) || 0];
      globalThis.highest[name] = Math.max(globalThis.highest[name] ?? 0, ms);
    }
  }, 100);
  navigator.getGamepads = () => [
    {
      id: 'Scripted pad',
      index: 0,
      connected: true,
      mapping: 'standard',
      axes: isArmed ? [-0.8, -0.5 * Math.sin(performance.now() / 2000), 0, 0] : [0, 0, 0, 0],
      buttons: Array.from({ length: 17 }, (_, at) => ({ pressed: isArmed && at === deadman, value: 0 })),
    },
  ];
}

test('drive Depot in the default layout', async ({ studio }) => {
  const { page } = await studio();
  await page.getByRole('button', { name: /^Open the demo world/ }).click();
  await showDepot(page);
  await page.getByRole('radio', { name: 'Teleop' }).click();
  await confirmMapping(page);
  await expect(page.getByLabel('Simplified for driving')).toBeChecked();
  await page.evaluate(circle, LEFT_BUMPER);
  const arm = () => press(panel(page, 'Drive'), 'Arm');
  await arm();
  let stops = 0;
  for (const endMs = performance.now() + DRIVE_S * 1000; performance.now() < endMs;) {
    await setTimeout(LOOK_MS);
    if ((await phaseOf(page).textContent()) !== 'Disarmed') continue;
    stops++;
    await arm();
  }
  const highest = await page.evaluate(() => globalThis.highest);
  report(`Stops in a drive of ${DRIVE_S} s`, '', stops, { target: under(0) });
  report('… highest view age shown', 'ms', highest['View age']);
  report('… highest input age shown', 'ms', highest['Input age']);
});
