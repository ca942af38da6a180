import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import png from 'upng-js';
import { ROOT } from '../../support/environment.ts';

/** Saves the page in the docs with 256 colours, which takes less than half the bytes. `pose` is as for a walk. */
export async function saveDocPicture(page, name, pose = (take) => take()) {
  const image = png.decode(await pose(() => page.screenshot()));
  writeFileSync(
    join(ROOT, 'docs', name),
    new Uint8Array(png.encode(png.toRGBA8(image), image.width, image.height, 256)),
  );
}

/** Gives the views time to draw. Nothing is asserted after this wait. */
export async function saveOnceDrawn(page, name) {
  await page.mouse.move(0, 0);
  await page.waitForTimeout(2000);
  await saveDocPicture(page, name);
}
