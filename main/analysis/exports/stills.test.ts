import { expect, test } from 'vitest';
import { LimitError } from '#shared/base/limits.ts';
import { jpegDeclaring } from '#test/support/pictures.ts';
import { stillUrl } from './stills.ts';

test('hands the reader of a report no picture past the size limit', () => {
  const camera = { modality: 'image/jpeg', schema: {} };
  expect(stillUrl(camera, jpegDeclaring(8, 8))).toMatch(/^data:image\/jpeg;base64,/);
  expect(() => stillUrl(camera, jpegDeclaring(30_000, 30_000))).toThrow(LimitError);
});
