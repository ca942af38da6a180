import { expect, it } from 'vitest';
import { SAVED_CLASSES } from './snapshot.ts';

it.each(SAVED_CLASSES)('$name has no # member, which an index would miss', (saved) => {
  expect(String(saved)).not.toMatch(/\.#\w/);
});
