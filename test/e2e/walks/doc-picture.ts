import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode, encode } from 'fast-png';
import { ROOT } from '../../support/environment.ts';

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);

/** The commonest colours, kept as far apart as it takes for 256 to cover them all. The flat ones stay exact. */
function paletteOf(colours) {
  for (let apart = 8; ; apart++) {
    const palette = colours.slice(0, 32);
    for (const colour of colours)
      if (palette.length <= 256 && palette.every((taken) => distance(taken, colour) > apart))
        palette.push(colour);
    if (palette.length <= 256) return palette;
  }
}

/** Saves the page in the docs with 256 colours, which takes less than half the bytes. */
export async function saveDocPicture(page, name) {
  const { width, height, channels, data } = decode(await page.screenshot());
  const pixels = Array.from({ length: width * height }, (_, at) =>
    data.subarray(at * channels, at * channels + 3).join(),
  );
  const counts = new Map();
  for (const pixel of pixels) counts.set(pixel, (counts.get(pixel) ?? 0) + 1);
  const colours = [...counts].sort((a, b) => b[1] - a[1]).map(([pixel]) => pixel.split(',').map(Number));
  const palette = paletteOf(colours.filter((colour) => counts.get(colour.join()) > 2));
  const nearest = new Map(
    colours.map((colour) => {
      const distances = palette.map((taken) => distance(taken, colour));
      return [colour.join(), distances.indexOf(Math.min(...distances))];
    }),
  );
  const indexed = Uint8Array.from(pixels, (pixel) => nearest.get(pixel));
  writeFileSync(
    join(ROOT, 'docs', name),
    encode({ width, height, channels: 1, palette, data: indexed }, { zlib: { level: 9 } }),
  );
}
