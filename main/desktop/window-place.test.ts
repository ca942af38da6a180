import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { fitInto, readPlace, savePlace } from './window-place.ts';

const bounds = { x: 120, y: 80, width: 1010, height: 640 };

test('reads version 1', () => {
  expect(readPlace(join(ROOT, 'test/formats/home-v1/window.json'))).toMatchObject({
    bounds,
    isMaximized: true,
  });
});

test('neither uses nor replaces a newer studio’s file', () => {
  const [path, newer] = [
    join(scratchFolder(), 'window.json'),
    JSON.stringify({ version: 2, bounds, isMaximized: true }),
  ];
  writeFileSync(path, newer);
  savePlace(path, { bounds, isMaximized: false });
  expect([readPlace(path), readFileSync(path, 'utf8')]).toEqual([undefined, newer]);
});

test('a window from a larger monitor shrinks onto the one that is left', () => {
  const area = { x: -1280, y: 24, width: 1280, height: 696 };
  expect(fitInto(area, { x: 300, y: -500, width: 2400, height: 1300 })).toEqual(area);
});
