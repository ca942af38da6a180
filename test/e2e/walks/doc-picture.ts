import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decode, encode } from 'fast-png';
import { ROOT } from '../../support/environment.ts';

const AXES = [0, 1, 2];

/** Some colours with their mean, and the axis along which that mean is furthest from them. */
function boxOf(colours) {
  const sum = (of) => colours.reduce((total, colour) => total + colour.count * of(colour.rgb), 0);
  const pixels = sum(() => 1);
  const mean = AXES.map((axis) => sum((rgb) => rgb[axis]) / pixels);
  const errors = AXES.map((axis) => sum((rgb) => (rgb[axis] - mean[axis]) ** 2));
  const error = Math.max(...errors);
  return { colours, mean, error, axis: errors.indexOf(error) };
}

/** Saves the page in the docs with 256 colours, which takes less than half the bytes. */
export async function saveDocPicture(page, name) {
  const { width, height, channels, data } = decode(await page.screenshot());
  const known = new Map();
  const pixels = Array.from({ length: width * height }, (_, at) => {
    const rgb = data.subarray(at * channels, at * channels + 3);
    const colour = known.get(rgb.join()) ?? { rgb, count: 0 };
    if (colour.count++ === 0) known.set(rgb.join(), colour);
    return colour;
  });
  const boxes = [boxOf([...known.values()])];
  while (boxes.length < Math.min(256, known.size)) {
    const { colours, mean, axis } = boxes.sort((a, b) => a.error - b.error).pop();
    for (const isLow of [true, false])
      boxes.push(boxOf(colours.filter(({ rgb }) => rgb[axis] < mean[axis] === isLow)));
  }
  for (const [index, { colours }] of boxes.entries()) for (const colour of colours) colour.index = index;
  const palette = boxes.map(({ mean }) => mean.map(Math.round));
  const image = { width, height, channels: 1, palette, data: Uint8Array.from(pixels, ({ index }) => index) };
  writeFileSync(join(ROOT, 'docs', name), encode(image, { zlib: { level: 9 } }));
}
