import { expect, test } from 'vitest';
import { elementName } from './element-names.ts';

const joints = { type: 'array', names: ['shoulder', 7, ''] };
const SCHEMA = { properties: { q_rad: joints, arms: { items: { properties: { q_rad: joints } } } } };

test('an element has the name that its array’s schema gives it, if that is text', () => {
  expect(elementName(SCHEMA, ['q_rad', 0])).toBe('shoulder');
  expect(elementName(SCHEMA, ['arms', '3', 'q_rad', '0'])).toBe('shoulder');
  for (const keys of [
    ['q_rad'],
    ['q_rad', 1],
    ['q_rad', 2],
    ['q_rad', 3],
    ['q_rad', 'length'],
    ['other', 0],
    [],
  ])
    expect(elementName(SCHEMA, keys)).toBeUndefined();
});
