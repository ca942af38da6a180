import { copyFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { test as base } from '../e2e/fixtures.ts';
import { scratchFolder } from '../support/processes.ts';
import { REFERENCE_S, writeReferenceRecording } from './load/reference-recording.ts';
import { startLoadWorld } from './load/start-world.ts';
import { WORLD_KEY } from './load/terms.js';
import { HEIGHT, startScreen, WIDTH } from './screen.ts';

export const script = (name) => join(import.meta.dirname, name);

export async function until(holds, everyMs, limitMs = 120_000) {
  for (const endMs = performance.now() + limitMs; !holds(); await setTimeout(everyMs))
    if (performance.now() > endMs) throw new Error(`Waited in vain for ${holds}`);
}

/** The legend of its colours comes with a cloud. */
export const cloudShown = (page) => page.getByText(/^height/).waitFor();

export const pane = (share, kind, params = undefined) => ({ share, tabs: [{ kind, params }], active: 0 });

/** Makes every workspace of a world, by default the load world, show these panes, one above another. */
export function homeShowing(panes, home = scratchFolder(), worldKey = WORLD_KEY) {
  const root = { share: 1, children: [{ share: 1, children: panes }] };
  const layout = { format: 'awp-studio.layout', version: 1, root };
  const preferences = { [worldKey]: { layouts: { inspect: layout, replay: layout } } };
  mkdirSync(home, { recursive: true });
  writeFileSync(
    join(home, 'settings.json'),
    JSON.stringify({ version: 1, theme: 'dark', savedWorlds: [], preferences }),
  );
  return home;
}

export const test = base.extend({
  draws3d: true,
  motion: 'no-preference',
  sharesApp: false,
  display: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const screen = await startScreen(scratchFolder());
      process.env.DISPLAY = screen.display;
      await use(screen);
      screen.stop();
    },
    { scope: 'worker', auto: true },
  ],
  /** The reference recording, at its own length and at ten times that, each a copy of the file that was recorded. */
  reference: [
    // oxlint-disable-next-line no-empty-pattern -- as above
    async ({}, use) => {
      const folder = scratchFolder();
      const [once, tenfold] = [join(folder, '1x.mcap'), join(folder, '10x.mcap')];
      for (const [copy, lengthS] of [
        [once, REFERENCE_S],
        [tenfold, 10 * REFERENCE_S],
      ]) {
        const original = join(folder, 'original.mcap');
        await writeReferenceRecording(original, lengthS);
        copyFileSync(original, copy);
        rmSync(original);
      }
      await use({ folder, once, tenfold });
    },
    { scope: 'worker', timeout: 600_000 },
  ],
  studio: ({ studio }, use) => use((options) => studio({ size: [WIDTH, HEIGHT - 30], ...options })),
  loadWorld: ({ later }, use) =>
    use(async (channels) => {
      const world = await startLoadWorld(channels);
      later(world.stop);
      return world;
    }),
});
