import { expect, panel } from './fixtures.ts';

export const numbersIn = (text) => text.match(/-?\d+\.\d+/g).map(Number);

/** Runs in the page. The 3D view draws at its own pace, so a change, such as a measure's mark going, shows later. */
async function untilDrawn([canvas]) {
  // Its own React root learns of the change, and then asks for a frame.
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  while (canvas?.isConnected && canvas.ariaBusy === 'true') await new Promise(requestAnimationFrame);
}

/** Works the 3D view as a user does, and reads back what is on screen. */
export function sceneView({ app, page }) {
  const view = panel(page, '3D');
  const viewport = view.getByRole('application');
  const button = (name) => view.getByRole('button', { name, exact: true });
  const fact = (name) => view.getByRole('status').locator(`dt:text-is("${name}") + dd`);

  /** What the measure tool finds at a place on the page. */
  async function probe({ x, y }) {
    await button('Measure').click();
    await page.mouse.click(x, y);
    const text = await fact('From').textContent();
    await button('Measure').click();
    return { at: numbersIn(text), on: text.split(' on ')[1] };
  }

  async function inLayers(work) {
    await button('Layers').click();
    await work(page.getByRole('dialog', { name: 'Layers' }));
    await button('Layers').click();
  }

  return {
    view,
    viewport,
    button,
    fact,
    probe,
    inLayers,
    warnings: view.getByRole('note'),
    label: (text) => view.locator('.scene-label', { hasText: text }),
    switchLayers: (choices) =>
      inLayers(async (menu) => {
        for (const [name, isOn] of Object.entries(choices))
          await menu.getByRole('checkbox', { name, exact: true }).setChecked(isOn);
      }),

    /** Looks straight down, and returns the function that gives the place on the page of a world's x and y. */
    async plan({ zoomsOut = 0 } = {}) {
      await button('Top view').click();
      for (let press = 0; press < zoomsOut; press++) await viewport.press('-');
      const box = await viewport.boundingBox();
      const [near, far] = [0.05, 0.95].map((share) => ({
        x: Math.round(box.x + share * box.width),
        y: Math.round(box.y + 0.9 * box.height),
      }));
      let from, to;
      // Two places that are level on screen have one y only once the camera has turned.
      await expect(async () => {
        [{ at: from }, { at: to }] = [await probe(near), await probe(far)];
        expect(from[1]).toBeCloseTo(to[1], 1);
      }).toPass();
      const pxPerM = (far.x - near.x) / (to[0] - from[0]);
      return (x, y) => ({ x: near.x + (x - from[0]) * pxPerM, y: near.y - (y - from[1]) * pxPerM });
    },

    /** The pixels within `radius` of a place on the page, each as red, green and blue. */
    async pixelsAt({ x, y }, radius) {
      await viewport.locator('canvas').evaluateAll(untilDrawn);
      const png = await page.screenshot({
        clip: { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius },
      });
      const bgra = await app.evaluate(
        ({ nativeImage }, base64) => [
          ...nativeImage.createFromBuffer(Buffer.from(base64, 'base64')).toBitmap(),
        ],
        png.toString('base64'),
      );
      return Array.from({ length: bgra.length / 4 }, (_, index) =>
        bgra.slice(4 * index, 4 * index + 3).reverse(),
      );
    },

    showsPureGreen: async () =>
      app.evaluate(
        ({ nativeImage }, base64) =>
          nativeImage
            .createFromBuffer(Buffer.from(base64, 'base64'))
            .toBitmap()
            .some((blue, at, bgra) => at % 4 === 0 && blue === 0 && bgra[at + 1] > 100 && bgra[at + 2] === 0),
        (await viewport.screenshot()).toString('base64'),
      ),

    /** How colourful the most colourful pixel there is, from 0 to 255. The floor and the grid are grey. */
    async chromaAt(place, radius = 4) {
      return Math.max(
        ...(await this.pixelsAt(place, radius)).map((rgb) => Math.max(...rgb) - Math.min(...rgb)),
      );
    },
  };
}
