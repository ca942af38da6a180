import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '#test/support/processes.ts';
import { fileSink } from './sink.ts';

it('closes a file at once unless it has still to be synced', () => {
  const [clean, dirty] = ['clean', 'dirty'].map((name) => fileSink(join(scratchFolder(), name)));
  dirty.append([Buffer.from('a')]);
  for (const sink of [clean, dirty]) sink.close();
  expect(() => clean.read(0, 1)).toThrow('EBADF');
  expect(String(dirty.read(0, 1))).toBe('a');
});
