import { expect, it } from 'vitest';
import { fieldsById } from './scene.ts';

it('keeps a position off the axis of an entity’s fields, unless it has no other number', () => {
  const entities = [
    { id: 'duck', fields: { hunger: 0.5 }, position: [640, 480] },
    { id: 'player', fields: { mood: 'calm' }, position: [1, 2] },
  ];
  expect(fieldsById(entities)).toEqual({
    entities: { duck: { hunger: 0.5 }, player: { mood: 'calm', position: [1, 2] } },
    positions: { duck: [640, 480], player: [1, 2] },
  });
});
