import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import jpeg from 'jpeg-js';
import { jpegDeclaring } from '../support/pictures.ts';
import { scratchFolder } from '../support/processes.ts';
import { plotted } from './arm-walk.ts';
import { expect, observing, panel, runCommand, showChannel, showPanel, test } from './fixtures.ts';

const raw = (id, schema) => ({ id, modality: 'image/raw', schema: { width: 3, height: 2, ...schema } });
const bytesOf = (array) => new Uint8Array(array.buffer);

async function watch({ studio, scriptedWorld }, channels) {
  const world = await scriptedWorld({ channels });
  const opened = await studio(observing(world.url));
  await world.opened;
  return { world, ...opened };
}

/** Points at a pixel until the read-out says what is expected of it. */
const expectProbe = (viewer, column, row, reading) =>
  expect(async () => {
    const canvas = viewer.locator('canvas');
    const box = await canvas.boundingBox();
    const [width, height] = await canvas.evaluate((element) => [element.width, element.height]);
    await viewer
      .page()
      .mouse.move(box.x + (box.width * (column + 0.5)) / width, box.y + (box.height * (row + 0.5)) / height);
    await expect(viewer.locator('.image-probe')).toHaveText(reading, { timeout: 1000 });
  }).toPass({ timeout: 15_000 });

const drawnPixels = (viewer) =>
  viewer
    .locator('canvas')
    .evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data]);

test('draws a known pattern in every image format', async ({ studio, scriptedWorld }) => {
  const channels = [
    { id: 'photo', modality: 'image/jpeg' },
    raw('rgb', { format: 'rgb8', stride: 10 }),
    raw('bgr', { format: 'bgr8' }),
    raw('mono', { format: 'mono16', stride: 8 }),
    raw('depth', { format: 'depth32f' }),
  ];
  const { world, page } = await watch({ studio, scriptedWorld }, channels);
  const colors = [
    [255, 0, 0],
    [0, 255, 0],
    [0, 0, 255],
    [10, 20, 30],
    [255, 255, 255],
    [0, 0, 0],
  ];
  const halves = Array.from({ length: 32 * 16 }, (_, index) =>
    index % 32 < 16 ? [200, 30, 30, 255] : [30, 30, 200, 255],
  ).flat();
  world.send('photo', jpeg.encode({ width: 32, height: 16, data: Buffer.from(halves) }, 100).data);
  world.send('rgb', Uint8Array.from([...colors.slice(0, 3).flat(), 99, ...colors.slice(3).flat(), 99]));
  world.send('bgr', Uint8Array.from(colors.flatMap((color) => color.toReversed())));
  world.send('mono', bytesOf(Uint16Array.of(0, 1000, 2000, 9999, 3000, 4000, 5000, 9999)));
  world.send('depth', bytesOf(Float32Array.of(0.499, 0, NaN, Infinity, 1, 2)));

  await expectProbe(
    await showChannel(page, 'photo'),
    24,
    8,
    /^24, 8 +· +R (2[89]|3[012]) +G (2[89]|3[012]) +B (19[89]|20[012])$/,
  );
  for (const channel of ['rgb', 'bgr']) {
    const viewer = await showChannel(page, channel);
    await expectProbe(viewer, 0, 1, '0, 1 · R 10 G 20 B 30');
    expect(await drawnPixels(viewer)).toEqual(colors.flatMap((color) => [...color, 255]));
  }

  const mono = await showChannel(page, 'mono');
  await expectProbe(mono, 1, 1, '1, 1 · 4000');
  const greys = async () => (await drawnPixels(mono)).filter((_, index) => index % 4 === 0);
  expect(await greys()).toEqual([0, 51, 102, 153, 204, 255]);
  await mono.getByLabel('High end of the colours').fill('1000');
  await expect.poll(greys).toEqual([0, 255, 255, 255, 255, 255]);

  const depth = await showChannel(page, 'depth');
  await expectProbe(depth, 0, 0, '0, 0 · 0.499 m');
  for (const [column, row] of [
    [1, 0],
    [2, 0],
    [0, 1],
  ])
    await expectProbe(depth, column, row, `${column}, ${row} · no data`);
  await expect(depth.getByLabel('Low end of the colours')).toHaveAttribute('placeholder', '0.499');
  await expect(depth.getByLabel('High end of the colours')).toHaveAttribute('placeholder', '2');
});

test('a bad payload harms one panel only, and only until the next good one', async ({
  studio,
  scriptedWorld,
}) => {
  const { world, page } = await watch({ studio, scriptedWorld }, [
    raw('mono', { format: 'mono16', stride: 8 }),
    { id: 'state' },
    { id: 'photo', modality: 'image/jpeg' },
  ]);
  const mono = await showChannel(page, 'mono');
  world.send('mono', new Uint8Array(15));
  world.send('state', { still: 'fine' });
  await expect(mono.getByRole('alert')).toHaveText('The frame has 15 bytes, and 2 rows of stride 8 need 16.');
  await expect(await showChannel(page, 'state')).toContainText('"fine"');

  await expect((await showChannel(page, 'mono')).getByRole('alert')).toBeVisible();
  world.send('mono', new Uint8Array(16));
  world.send('state', Buffer.from('{"cut'));
  await expect(mono.getByRole('alert')).toBeHidden();
  await expect((await showChannel(page, 'state')).getByRole('alert')).toContainText('This frame is not JSON');
  world.send('photo', Buffer.from('no picture'));
  await expect((await showChannel(page, 'photo')).getByRole('alert')).toContainText('not a JPEG');
  world.send('photo', jpegDeclaring(30_000, 30_000));
  await expect(panel(page, 'photo').getByRole('alert')).toContainText('30000×30000 is past the limit');
});

test('reads a layout that the user sets, zooms, and saves a PNG', async ({ studio, scriptedWorld }) => {
  const { world, app, page } = await watch({ studio, scriptedWorld }, [
    { id: 'bare', modality: 'image/raw', schema: { format: 'rgb8' } },
  ]);
  world.send('bare', new Uint8Array(40 * 30 * 3).fill(77));
  const viewer = panel(page, 'bare');
  await expect(viewer.getByRole('alert')).toContainText('does not declare its width and height');
  // With only a camera, the 3D view would be empty.
  await expect(page.getByRole('tab', { name: '3D', exact: true })).toHaveAttribute('aria-selected', 'false');
  await viewer.getByLabel('Payload layout').click();
  await page.getByRole('textbox', { name: 'Width' }).fill('40');
  await page.getByRole('textbox', { name: 'Height' }).fill('30');
  await page.keyboard.press('Escape');

  await expectProbe(viewer, 5, 5, '5, 5 · R 77 G 77 B 77');
  const fitted = await viewer.locator('canvas').boundingBox();
  await page.mouse.wheel(0, -600);
  await expect
    .poll(async () => (await viewer.locator('canvas').boundingBox()).width)
    .toBeCloseTo(4 * fitted.width, 0);
  await page.mouse.move(fitted.x + (fitted.width * 5.55) / 40, fitted.y + (fitted.height * 5.55) / 30);
  await expect(viewer.locator('.image-probe')).toHaveText('5, 5 · R 77 G 77 B 77');

  const folder = scratchFolder();
  const saved = app.evaluate(
    ({ session }, into) =>
      new Promise((resolve) =>
        session.defaultSession.once('will-download', (_, item) => {
          item.setSavePath(`${into}/${item.getFilename()}`);
          item.once('done', () => resolve(item.getFilename()));
        }),
      ),
    folder,
  );
  await viewer.getByLabel('Save as PNG').click();
  expect(await saved).toBe('bare-1.png');
  const png = readFileSync(join(folder, 'bare-1.png'));
  expect([png.toString('latin1', 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(['PNG', 40, 30]);
});

test('shows huge JSON in part and long integers exactly, and refuses endless nesting by name', async ({
  studio,
  scriptedWorld,
}) => {
  const { world, page } = await watch({ studio, scriptedWorld }, [{ id: 'state' }]);
  const viewer = panel(page, 'state');
  world.send('state', { many: Array.from({ length: 1_000_000 }, (_, index) => index % 10) });
  await viewer.getByText('1,000,000 items').click();
  await viewer.getByLabel('state as JSON').press('End');
  await expect(viewer).toContainText('Show more (999,800 items left)');
  expect(await viewer.locator('.json-row').count()).toBeLessThan(100);

  world.send('state', Buffer.from('{"a_ns": 1790000000123456789, "b_ns": 1790000000123456790}'));
  await expect(viewer.locator('.json-row')).toHaveText([/1790000000123456789/, /1790000000123456790/]);

  world.send('state', { long: 'x'.repeat(10_000_000) });
  await expect(viewer).toContainText('(10,000,000 characters)');
  world.send('state', Buffer.from('['.repeat(10_000) + ']'.repeat(10_000)));
  await expect(viewer.getByRole('alert')).toContainText('nested more than 128 levels deep');
  await expect(page.getByTestId('session-status')).toContainText('Connected');
});

test('plots what is clicked or dragged in, with units, states and a read-out', async ({
  later,
  studio,
  scriptedWorld,
}) => {
  const { world, page } = await watch({ studio, scriptedWorld }, [{ id: 'state' }]);
  let state = { grip_n: 12.5, mode: 'idle', nested: { v_mps: [1, 2] } };
  const stream = setInterval(() => world.send('state', state), 100);
  later(() => clearInterval(stream));
  const tree = panel(page, 'state');
  await expect(plotted(page, 'grip_n')).toHaveText('12.5 N');
  await runCommand(page, 'New plot');
  const plot = panel(page, 'Plot');
  await expect(plot).toContainText('Nothing is plotted');

  await tree.getByText('v_mps').dragTo(plot);
  await tree.getByText('mode').hover();
  await tree.getByLabel('Plot mode').click();
  await expect(plot.getByRole('listitem')).toHaveText([
    'nested.v_mps[0]1 m/s',
    'nested.v_mps[1]2 m/s',
    'modeidle',
  ]);

  const seconds = async () =>
    Number((await page.locator('.timeline .mono').first().innerText()).split(':')[1]);
  const idleAt = await seconds();
  await expect.poll(seconds).toBeGreaterThan(idleAt + 1);
  await plot.getByLabel('Time span').selectOption({ label: 'Last 1 min' });
  state = { mode: 'busy', nested: { v_mps: [7, 8] } };
  await expect(plotted(page, 'mode')).toHaveText('busy');
  await page.keyboard.press('ControlOrMeta+P');
  await expect(page.getByText('PAST', { exact: true })).toBeVisible();
  const area = await plot.locator('.u-over').boundingBox();
  await page.mouse.move(area.x + (area.width * (idleAt + 0.5)) / 60, area.y + 20);
  await expect(plot.getByRole('listitem').locator('output')).toHaveText(['1 m/s', '2 m/s', 'idle']);

  await page.mouse.down();
  await page.mouse.move(area.x + (area.width * (idleAt + 30.5)) / 60, area.y + 20, { steps: 3 });
  await page.mouse.up();
  await expect(plot.getByRole('button', { name: /^(29\.\d|30(\.\d)?) s shown/ })).toBeVisible();
});

test('shows sound muted at first, events as a log, and anything else as bytes with the reason', async ({
  studio,
  scriptedWorld,
}) => {
  const { world, page } = await watch({ studio, scriptedWorld }, [
    { id: 'mic', modality: 'audio/pcm', schema: { rate_hz: 8000, channels: 1, sample_format: 's16le' } },
    { id: 'news', modality: 'text/event+json' },
    { id: 'tensor', modality: 'tensor/raw' },
    { id: 'thermal', modality: 'x-acme.thermal' },
    { id: 'deltas', keyframe_interval: 10 },
  ]);
  const square = bytesOf(Int16Array.from({ length: 800 }, (_, index) => (index % 20 < 10 ? 16384 : -16384)));
  await page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    window.played = [];
    AudioBufferSourceNode.prototype.start = function (...args) {
      window.played.push(this.buffer.getChannelData(0)[0]);
      start.apply(this, args);
    };
  });
  const mic = await showChannel(page, 'mic');
  world.send('mic', square);
  await expect(mic).toContainText('-6.0 dBFS');
  await expect
    .poll(async () => (await drawnPixels(mic)).filter((value) => value > 0).length)
    .toBeGreaterThan(1000);
  await mic.getByLabel('Play sound').click();
  world.send('mic', square);
  await expect.poll(() => page.evaluate(() => window.played)).toEqual([0.5]);

  for (const event of [
    { door: 'open' },
    { door: 'open' },
    { events: [{ kind: 'bump', message: 'Hit a wall' }] },
  ])
    world.send('news', event);
  const news = await showChannel(page, 'news');
  await expect(news.locator('.list-row')).toHaveText([/door: open×2$/, /Hit a wall +kind: bump$/]);
  await news.getByLabel('Filter').fill('WALL');
  await expect(news.locator('.list-row')).toHaveCount(1);

  for (const [channel, reason, flags] of [
    ['tensor', 'tensor’s header', 1],
    ['thermal', 'vendor’s modality', 1],
    ['deltas', 'no encoding for deltas', 0],
  ]) {
    world.send(channel, Uint8Array.of(0xca, 0xfe), { flags });
    await expect(await showChannel(page, channel)).toContainText(new RegExp(`${reason}.*seq 1.*ca fe`));
  }
});

test('charts the health of a link', async ({ studio, sim }) => {
  // Fast enough for a kilobyte a second.
  const { page } = await studio(observing((await sim('--proprio-hz', '25')).url));
  const health = await showPanel(page, 'Health');
  for (const title of [
    'Round trip',
    /^Clock offset/,
    /telemetry/,
    /^Staleness/,
    'Jitter',
    'Gaps',
    'Bandwidth',
  ]) {
    await expect(
      health.getByRole('figure', { name: title }).locator('.recharts-line-curve').first(),
    ).toHaveAttribute('d', /^M/);
  }
  await expect(health.getByRole('figure', { name: 'Bandwidth' })).toContainText(/up to [\d.]+ kB\/s now/);
});
