import { expect, test } from 'vitest';
import { LimitError } from '#shared/base/limits.ts';
import { jpegDeclaring } from '#test/support/pictures.ts';
import { stillOf, stillUrl } from './stills.ts';

test('hands the reader of a report no picture past the size limit', () => {
  const camera = { modality: 'image/jpeg', schema: {} };
  expect(stillUrl(stillOf(undefined, camera, 0, jpegDeclaring(8, 8)))).toMatch(/^data:image\/jpeg;base64,/);
  expect(() => stillOf(undefined, camera, 0, jpegDeclaring(30_000, 30_000))).toThrow(LimitError);
});
