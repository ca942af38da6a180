import { PerspectiveCamera, Vector3 } from 'three';
import { expect, test } from 'vitest';
import { layOutLabels } from './label-layout.ts';

const label = (id, rank, [x, y, z], sizeM) => ({ id, text: id, rank, at: new Vector3(x, y, z), sizeM });
const layOut = (...labels) => layOutLabels(labels, new PerspectiveCamera(90), { width: 400, height: 400 });

test('labels that matter stack, and an optional one gives way', () => {
  const here = [0, 0, -10];
  const placed = layOut(
    label('crate', 'optional', here),
    label('robot', 'key', here),
    label('chosen', 'pointed', here),
  );
  expect(placed.map(({ id }) => id)).toEqual(['chosen', 'robot']);
  expect(placed[0].y - placed[1].y).toBeGreaterThanOrEqual(18);
});

test('leaves out what is behind, beside or too small to see', () => {
  const placed = layOut(
    label('behind', 'key', [0, 0, 10]),
    label('beside', 'key', [20, 0, -10]),
    label('small', 'optional', [0, 5, -10], 1),
    label('large', 'optional', [0, -5, -10], 3),
  );
  expect(placed.map(({ id }) => id)).toEqual(['large']);
});
