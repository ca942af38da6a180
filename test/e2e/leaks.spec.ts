import { jpegDeclaring } from '../support/pictures.ts';
import { chooseInMenu, expect, observing, panel, test } from './fixtures.ts';

test.use({ draws3d: true });

/** The full size takes minutes. */
const IS_FULL = process.env.LEAKS === 'full';
const [SEEKS, REOPENINGS] = IS_FULL ? [1000, 50] : [200, 1];

const PANELS = {
  explorer: 'Explorer',
  scene3d: '3D',
  plot: 'Plot',
  wire: 'Wire',
  health: 'Health',
  findings: 'Findings',
  basis: 'Basis',
  compare: 'Compare',
  actions: 'Actions',
  interventions: 'Interventions',
  drive: 'Drive',
  'driving-view': 'Driving view',
  sticks: 'Sticks',
  mapping: 'Mapping',
  session: 'Session',
  source: 'Source',
  markers: 'Markers',
};
const pose = (x) => ({ frame: 'world', p_m: [x, 0, 0], q: [0, 0, 0, 1] });
/** A channel for each kind of viewer, and its nth payload. */
const VIEWED = [
  [
    { id: 'mono', modality: 'image/raw', schema: { format: 'mono16', width: 320, height: 240 } },
    (n) => new Uint8Array(320 * 240 * 2).fill(n),
  ],
  [{ id: 'photo', modality: 'image/jpeg' }, () => jpegDeclaring(8, 8)],
  [
    { id: 'scene', modality: 'text/event+json' },
    (n) => ({ entities: [{ id: 'box', pose: pose(n), size_m: [1, 1, 1] }] }),
  ],
  [{ id: 'events', modality: 'text/event+json' }, (n) => ({ event: `number ${n}` })],
  [
    { id: 'sound', modality: 'audio/pcm', schema: { rate_hz: 8000, sample_format: 'u8' } },
    (n) => new Uint8Array(800).fill(n),
  ],
  [{ id: 'blob', modality: 'x-test.blob' }, (n) => new Uint8Array(64).fill(n)],
  [{ id: 'state' }, (count) => ({ count })],
];
const CLOUD = [
  { id: 'cloud', modality: 'pointcloud/xyz32', schema: { frame: 'world' } },
  (n) => new Uint8Array(new Float32Array(300).fill(n).buffer),
];

/** What the page holds after a collection. A closed bitmap has no width, and a lost context no textures. */
async function holdings(debug) {
  const count = async (name, isLive = '() => true') => {
    const objectGroup = 'leaks';
    const { result } = await debug.send('Runtime.evaluate', { expression: `${name}.prototype`, objectGroup });
    const { objects } = await debug.send('Runtime.queryObjects', {
      prototypeObjectId: result.objectId,
      objectGroup,
    });
    const functionDeclaration = `function () { return this.filter(${isLive}).length; }`;
    const counted = await debug.send('Runtime.callFunctionOn', {
      objectId: objects.objectId,
      functionDeclaration,
    });
    await debug.send('Runtime.releaseObjectGroup', { objectGroup });
    return counted.result.value;
  };
  await debug.send('HeapProfiler.collectGarbage');
  const { usedSize, backingStorageSize } = await debug.send('Runtime.getHeapUsage');
  return {
    megabytes: (usedSize + backingStorageSize) / 2 ** 20,
    nodes: (await debug.send('Memory.getDOMCounters')).nodes,
    textures: await count('WebGLTexture'),
    contexts: await count('WebGL2RenderingContext', '(gl) => !gl.isContextLost()'),
    bitmaps: await count('ImageBitmap', '(bitmap) => bitmap.width > 0'),
  };
}

test('seeking and reopening every panel leave the heap, textures and bitmaps where they were', async ({
  studio,
  scriptedWorld,
}) => {
  test.setTimeout(90_000 + REOPENINGS * 20_000);
  const channels = [CLOUD, ...VIEWED];
  const world = await scriptedWorld({
    channels: channels.map(([channel]) => channel),
    ready: { frame_tree: { frames: [{ id: 'world', parent: null }] } },
  });
  const { app, page } = await studio(observing(world.url));
  await expect(panel(page, 'mono')).toBeVisible();
  for (let count = 0; count < 20; count++) {
    for (const [{ id }, payload] of channels) world.send(id, payload(count));
    await page.waitForTimeout(20);
  }
  const openers = [
    ...Object.entries(PANELS).map(([kind, title]) => [`open-${kind}`, title]),
    ...VIEWED.map(([{ id }]) => [`channel-${id}`, id]),
  ];
  const debug = await page.context().newCDPSession(page);

  const browse = async (seeks, reopenings) => {
    await page.getByLabel('Time cursor').evaluate(async (slider, count) => {
      const setValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set;
      for (let seek = 0; seek < count; seek++) {
        setValue.call(slider, (seek * 7) % Number(slider.max));
        slider.dispatchEvent(new Event('input', { bubbles: true }));
        await new Promise((resolve) => setTimeout(resolve, 8));
      }
    }, seeks);
    await page.getByRole('button', { name: 'Go live' }).click();
    for (let round = 0; round < reopenings; round++) {
      for (const [command, title] of openers) {
        await chooseInMenu(app, command);
        await panel(page, title).locator('.panel > :not(:has(.spin))').first().waitFor();
        await page.getByRole('tab', { name: title, exact: true }).press('Delete');
      }
    }
    await chooseInMenu(app, 'reset-layout');
    await expect(panel(page, 'mono')).toContainText('320×240');
    await expect(panel(page, '3D').getByRole('application')).toBeVisible();
  };

  await browse(50, 1);
  let before;
  await expect(async () => {
    before = await holdings(debug);
    expect(before).toMatchObject({ contexts: 1, bitmaps: 0 });
  }).toPass();
  await browse(SEEKS, REOPENINGS);
  await expect(async () => {
    const after = await holdings(debug);
    // Compiled code goes on growing for a while, and the world's pings add rows.
    expect(after.megabytes - before.megabytes).toBeLessThan(IS_FULL ? 8 : 4);
    expect(after.nodes).toBeLessThan(before.nodes * 1.5);
    expect(after.textures).toBeLessThanOrEqual(before.textures);
    expect(after).toMatchObject({ contexts: 1, bitmaps: 0 });
    test.info().annotations.push({ type: 'holdings', description: JSON.stringify({ before, after }) });
  }).toPass({ timeout: 15_000 });
});
