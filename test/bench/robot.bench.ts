import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { decode } from 'cborg';
import { _electron, expect } from '@playwright/test';
import { observing } from '../e2e/fixtures.ts';
import { ELECTRON_FLAGS } from '../support/electron-flags.ts';
import { ROOT } from '../support/environment.ts';
import { exampleRobot } from '../support/example-robots.ts';
import { unmet } from '../tiers/needs.js';
import { drawBareRobot } from './baselines/draw-robot.js';
import { atMost, median, report } from './figures.ts';
import { homeShowing, pane, script, test } from './fixtures.ts';
import { ELECTRON } from './programs.ts';

const WATCHED_S = 10;
const READY_POSE = [0, -0.785, 0, -2.356, 0, 1.571, 0.785];

/** Runs in the studio's page: notes how long each animation frame that draws the robot takes, until its pixels are there. */
function watchFrames() {
  const [webgl, request] = [WebGL2RenderingContext.prototype, requestAnimationFrame];
  const draw = webgl.drawElementsInstanced;
  const drawn = new Set();
  globalThis.framesMs = [];
  webgl.drawElementsInstanced = function (...args) {
    if (args[1] > 10_000) drawn.add(this);
    draw.apply(this, args);
  };
  globalThis.requestAnimationFrame = (callback) =>
    request((nowMs) => {
      const startMs = performance.now();
      callback(nowMs);
      for (const gl of drawn) {
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        globalThis.framesMs.push(performance.now() - startMs);
      }
      drawn.clear();
    });
}

function storedModel(home) {
  const [name] = readdirSync(join(home, 'models'));
  const { model, arrays } = decode(gunzipSync(readFileSync(join(home, 'models', name))));
  const meshes = arrays
    .map((each) => each.map((bytes) => new Uint8Array(bytes).buffer))
    .map(([vertices, normals, triangles]) => ({
      vertices: new Float32Array(vertices),
      normals: new Int8Array(normals),
      triangles: new Uint32Array(triangles),
    }));
  return { ...model, meshes };
}

test('draw a moving Panda', async ({ studio, scriptedWorld, later }) => {
  expect(await unmet(['mujoco'])).toEqual([]);
  const world = await scriptedWorld();
  const home = homeShowing([pane(1, 'scene3d')], undefined, 'test/Scripted');
  const { app, page } = await studio({
    home,
    launch: { ...observing(world.url).launch, model: [exampleRobot('panda')] },
  });
  await world.opened;
  const move = () =>
    world.send('state', { q_rad: READY_POSE.map((angle) => angle + 0.2 * Math.sin(Date.now() / 1000)) });
  const timer = setInterval(move, 33);
  await page.evaluate(watchFrames);
  await page.waitForFunction(() => globalThis.framesMs.length > 10);
  await page.evaluate(() => (globalThis.framesMs = []));
  await setTimeout(1000 * WATCHED_S);
  clearInterval(timer);
  const framesMs = await page.evaluate(() => globalThis.framesMs);
  const surface = await page.locator('.scene-viewport canvas').evaluate((canvas) => {
    const { antialias } = canvas.getContext('webgl2').getContextAttributes();
    return { width: canvas.width, height: canvas.height, antialias };
  });
  await app.close();

  const bare = await _electron.launch({
    executablePath: ELECTRON,
    args: [...ELECTRON_FLAGS, script('baselines/window.js')],
  });
  later(() => bare.close());
  const [window, blank] = [await bare.firstWindow(), join(home, 'blank.html')];
  writeFileSync(blank, '<body></body>');
  await window.goto(pathToFileURL(blank).href);
  const threeUrl = pathToFileURL(join(ROOT, 'node_modules/three/build/three.module.js')).href;
  const bareMs = await window.evaluate(drawBareRobot, {
    threeUrl,
    model: storedModel(home),
    angles: READY_POSE,
    ...surface,
    seconds: WATCHED_S,
  });
  report('A moving Panda, frame time', 'ms', median(framesMs), {
    baseline: median(bareMs),
    against: 'bare three.js',
    target: atMost(1.3),
  });
});
