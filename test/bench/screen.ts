// An X server whose framebuffer is a file, so that any program's window is judged by the same pixels.
import { openSync, readSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encode } from 'fast-png';
import { startXvfb } from '../support/display.ts';

export const [WIDTH, HEIGHT] = [1480, 920];
const SAMPLED_EVERY = 7;

export async function startScreen(folder) {
  const server = await startXvfb(`${WIDTH}x${HEIGHT}`, '-fbdir', folder);
  const file = openSync(join(folder, 'Xvfb_screen0'), 'r');
  const read = (at, length) => {
    const bytes = Buffer.allocUnsafe(length);
    readSync(file, bytes, 0, length, at);
    return bytes;
  };
  // XWD: a header of its stated size, a colour table, then blue, green, red and padding for each pixel.
  const header = read(0, 100);
  const pixelsAt = header.readUInt32BE(0) + 12 * header.readUInt32BE(76);
  const colourful = (pixels, at) => {
    const [blue, green, red] = [pixels[at], pixels[at + 1], pixels[at + 2]];
    return Math.max(blue, green, red) - Math.min(blue, green, red) > 60;
  };
  const grab = () => read(pixelsAt, 4 * WIDTH * HEIGHT);

  return {
    ...server,
    /** Blue, green and red. */
    pixel: (x, y) => read(pixelsAt + 4 * (y * WIDTH + x), 3),

    /** About how many pixels have a colour, which `matches` is given as blue, green and red. */
    count(matches) {
      const pixels = grab();
      let found = 0;
      for (let at = 0; at < pixels.length; at += 4 * SAMPLED_EVERY ** 2)
        if (matches([pixels[at], pixels[at + 1], pixels[at + 2]])) found += SAMPLED_EVERY ** 2;
      return found;
    },

    /** Notes the colourful pixels in some bands of rows. Returns a test of whether nine in ten of each band's are back. */
    remember(bands) {
      const pixels = grab();
      const marks = bands.map(([top, bottom]) => {
        const places = [];
        for (let pixel = top * WIDTH; pixel < bottom * WIDTH; pixel += SAMPLED_EVERY)
          if (colourful(pixels, 4 * pixel)) places.push(4 * pixel);
        if (places.length < 200) throw new Error(`Nothing is drawn between rows ${top} and ${bottom}`);
        return places;
      });
      return () => {
        const now = grab();
        return marks.every(
          (places) => places.filter((at) => colourful(now, at)).length >= 0.9 * places.length,
        );
      };
    },

    save(path) {
      const data = grab();
      for (let at = 0; at < data.length; at += 4)
        [data[at], data[at + 2], data[at + 3]] = [data[at + 2], data[at], 255];
      writeFileSync(path, encode({ width: WIDTH, height: HEIGHT, data }));
    },
  };
}
