import { expect, test } from 'vitest';
import { describeLayout, isPicture, mainKindOf, unknownLayoutKeys } from './registry.ts';
import { videoCodecNamed } from './video/units.ts';

const channel = (modality, schema = {}) => ({ id: 'camera', modality, schema });

test.each([
  ['x-acme.video/H.264', 'h264'],
  ['x-acme.h264_annexb', 'h264'],
  ['avc1.64001f', 'h264'],
  ['libx265', 'h265'],
  ['HEVC', 'h265'],
  ['vp09.00.10.08', 'vp9'],
  ['x-acme.av1', 'av1'],
  ['x-acme.nav1', undefined],
  ['x-acme.h2640', undefined],
  ['vp8', undefined],
  [264, undefined],
])('%s names %s', (name, codec) => expect(videoCodecNamed(name)).toBe(codec));

test('the schema names a codec too, and its `codec` goes before the modality', () => {
  expect(isPicture(channel('x-acme.camera', { format: 'hevc' }))).toBe(true);
  expect(describeLayout(channel('x-acme.h264', { codec: 'VP9' }), Uint8Array.of(0x86))).toEqual({
    codec: 'vp9',
    is_keyframe: false,
  });
});

test('neither a standard modality nor a vendor’s JSON is taken for video, or offered as one', () => {
  for (const other of [channel('tensor/raw', { codec: 'h264' }), channel('x-acme.h264-stats+json')])
    expect([mainKindOf(other) === 'video', unknownLayoutKeys(other)]).toEqual([false, []]);
  expect(unknownLayoutKeys(channel('x-acme.blob'))).toMatchObject([{ key: 'codec' }]);
});
