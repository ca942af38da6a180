// What the walks share: the two worlds, and what is checked and pictured at each step.
import { join } from 'node:path';
import { ROOT } from '../../support/environment.ts';
import { scratchFolder, startSim, startStudio } from '../../support/processes.ts';
import { expectAccessible } from '../accessibility.ts';
import { expect, test as base } from '../fixtures.ts';
import { saveDocPicture } from './doc-picture.ts';

const SMALL = [1280, 720];
const SIZES = [[1920, 1080], SMALL];
/** A picture is taken of what has been drawn by then. Nothing is asserted after this wait. */
const REDRAW_MS = 900;

export const poseIn = (frame, p_m) => ({ pose: { frame, p_m, q: [0, 0, 0, 1] } });

async function startDepot(...args) {
  const auditDir = scratchFolder();
  return { ...(await startStudio(['world', '--port', '0', '--audit-dir', auditDir, ...args])), auditDir };
}

/** A patient watchdog, since the test's own agent shares its process with the test. Each frame costs a redraw. */
export const WORLDS = {
  Depot: (...args) => startDepot('--watchdog-ms', '20000', '--max-rate-hz', '3', ...args),
  'awp-sim': (...args) => startSim('--watchdog-ms', '20000', '--proprio-hz', '5', ...args),
};

/** axe would stall a drive to a stop, so it is given a copy of the page from while it was armed. */
async function expectCopyAccessible(page, pose) {
  const copy = await pose(() => page.evaluateHandle(() => document.querySelector('.app').cloneNode(true)));
  await copy.evaluate((app) => {
    Object.assign(app, {
      id: 'copy',
      style: 'position: fixed; inset: 0; z-index: 9999; background: var(--app)',
    });
    document.body.prepend(app);
  });
  await expect(page.locator('#copy').getByTestId('drive-phase')).toHaveText('Armed');
  await expectAccessible(page, '#copy');
  await copy.evaluate((app) => app.remove());
}

export const test = base.extend({
  draws3d: true,
  /**
   * Opens the studio on a clean home. `look(name)` runs axe on the whole page; in the `screenshots` project it saves
   * the page in both themes and sizes instead, and `doc` names its picture in the docs. A drive comes with
   * `pose(take)`, which arms, moves, and returns what `take` gives meanwhile.
   */
  walk: async ({ studio }, use, info) => {
    const { app, page, home } = await studio({ size: SMALL });
    const resize = (size) =>
      app.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setContentSize(...to), size);
    let steps = 0;
    const picture = async (name, { doc, pose = (take) => take() }) => {
      const stem = `${info.titlePath.at(-1)} ${++steps} ${name}`.replace(/\W+/g, '-');
      const folder = process.env.WALK_SHOTS ?? join(ROOT, 'test-results/walks');
      for (const size of SIZES)
        for (const colorScheme of ['light', 'dark']) {
          await resize(size);
          await page.emulateMedia({ colorScheme });
          await page.waitForTimeout(REDRAW_MS);
          await pose(() => page.screenshot({ path: join(folder, `${stem}-${size[0]}-${colorScheme}.png`) }));
          if (size === SMALL && doc && colorScheme === 'dark') await saveDocPicture(page, doc);
        }
    };
    const look = (name, options = {}) =>
      base.step(name, () => {
        if (info.project.name === 'screenshots') return picture(name, options);
        return options.pose ? expectCopyAccessible(page, options.pose) : expectAccessible(page);
      });
    await use({ app, page, home, look });
  },
});

/** Presses Tab until the focus is on `target`, and expects every stop on the way to show that it has the focus. */
export async function tabTo(page, target) {
  for (let stops = 0; stops < 200; stops++) {
    await page.keyboard.press('Tab');
    const { isThere, unmarked } = await target.evaluate((wanted) => {
      const focused = document.activeElement;
      const isRinged = (element) => element && getComputedStyle(element).outlineStyle !== 'none';
      const isShown =
        focused.checkVisibility({ opacityProperty: true }) &&
        [focused, focused.closest('.input, .cm-editor')].some(isRinged);
      return {
        isThere: focused === wanted,
        unmarked: isShown || focused === document.body ? '' : focused.outerHTML.slice(0, 200),
      };
    });
    expect.soft(unmarked, 'a stop of the focus that does not show it').toBe('');
    if (isThere) return;
  }
  throw new Error('Tab never reaches it');
}

/** Starts a tap from the start screen, and returns its address. */
export async function startTap(page, { url }) {
  await page.getByRole('button', { name: 'Tap an agent' }).click();
  await expect(page.getByLabel('World to tap')).toBeFocused();
  await page.keyboard.insertText(url);
  await page.getByLabel('Listen on port').fill('0');
  await page.keyboard.press('Enter');
  return page.getByLabel('The tap’s address').inputValue();
}
