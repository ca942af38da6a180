import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { STANDARD_MODALITIES } from '../awp/tables/modalities.ts';
import {
  decoderOf,
  describeLayout,
  hasKind,
  isKeyframe,
  mainKindOf,
  payloadFault,
  roleOf,
  valuesAsJson,
} from './registry.ts';

const channel = (modality, schema = {}, id = 'any') => ({ id, modality, schema });
const DEPTH = channel('image/raw', { format: 'depth32f', width: 1, height: 1, fov_y_rad: 1 });

test.each([
  [channel('image/jpeg'), 'picture', 'color'],
  [channel('image/raw', { format: 'mono16' }), 'picture', 'intensity'],
  [DEPTH, 'picture', 'depth'],
  [channel('pointcloud/xyz32'), 'cloud', undefined],
  [channel('audio/pcm'), 'audio', undefined],
  [channel('proprio/json'), 'values', 'proprioception'],
  [channel('proprio/json', {}, 'awp.tf'), 'transforms', 'proprioception'],
  [channel('text/event+json', { fields: ['entities'] }), 'scene', 'events'],
  [channel('x-acme.state+json'), 'vendor-values', undefined],
  [channel('tensor/raw'), undefined, undefined],
])('%j is mainly %s', (declared, kind, role) => {
  expect([mainKindOf(declared), roleOf(declared)]).toEqual([kind, role]);
});

test('a channel decodes to each kind that it has, and refuses any other in words', () => {
  const payload = new Uint8Array(Float32Array.of(2).buffer);
  expect(decoderOf(DEPTH, 'picture')(payload)).toMatchObject({
    format: 'depth32f',
    width: 1,
    bytes: payload,
  });
  expect(decoderOf(DEPTH, 'cloud')(payload).points[0]).toBe(2);
  expect(hasKind(DEPTH, 'values')).toBe(false);
  expect(() => decoderOf(DEPTH, 'values')(payload)).toThrow('cannot decode image/raw as values');
});

test('a payload is judged and described only by a layout that can be read', () => {
  const [short, unknown] = [new Uint8Array(3), channel('image/raw', { format: 'yuv' })];
  expect(payloadFault(DEPTH, short)).toContain('The frame has 3 bytes');
  expect(payloadFault(unknown, short)).toBeUndefined();
  expect(describeLayout(DEPTH, new Uint8Array(4))).toMatchObject({ stride: 4, byte_order: 'little' });
  expect(describeLayout(unknown, short)).toEqual({ format: 'yuv' });
});

test('values that are JSON already keep every digit', () => {
  const text = '{"t": 12345678901234567890}';
  expect(valuesAsJson(channel('proprio/json'), Buffer.from(text))).toBe(text);
  expect(valuesAsJson(undefined, Buffer.from(text))).toBe(text);
  expect(valuesAsJson(channel('proprio/json'), Buffer.from('{'))).toBeUndefined();
});

test('a flagged delta does not stand alone, with a codec or without', () => {
  for (const declared of [DEPTH, channel('x-acme.blob'), undefined])
    for (const isFlaggedDelta of [true, false])
      expect(isKeyframe(declared, { payload: new Uint8Array(), isFlaggedDelta })).toBe(!isFlaggedDelta);
});

/** The codecs, the protocol's two sides, and the worlds that declare channels of their own. */
const MAY_KNOW_MODALITIES = /^(shared\/(codecs|awp)|main\/(awp|demo|bridges\/(a2g|gym)))\//;
/** A JPEG's modality is also its media type. */
const NAMES = STANDARD_MODALITIES.filter((name) => name !== 'image/jpeg').map((name) =>
  name.replace('+', '\\+'),
);
const TESTS_A_MODALITY = new RegExp(
  [
    `'(${NAMES.join('|')})'`,
    String.raw`\bmodality\s*(?:[!=]==?|\??\.\w+\()`,
    String.raw`[!=]==?\s*[\w.?]*\bmodality\b`,
    String.raw`(?:switch \(|\.(?:test|exec|includes|has|get)\(|\w\[)[\w.?]*\bmodality\b`,
    String.raw`\bis\w*Modality\b`,
  ].join('|'),
);

test.each([
  "channel.modality === 'image/jpeg'",
  "'image/jpeg' !== channel?.modality",
  "modality?.startsWith('image/')",
  'switch (modality) {',
  '/json$/.test(channel.modality)',
  'VIEWERS[channel.modality]',
  'isJsonModality(name)',
  "kinds = ['audio/pcm']",
])('the guard sees %s', (line) => expect(line).toMatch(TESTS_A_MODALITY));

test('no viewer, layer, rule, export or tool tests a modality', () => {
  const root = new URL('../../', import.meta.url);
  const files = ['app', 'main', 'renderer', 'shared']
    .flatMap((top) =>
      readdirSync(new URL(top, root), { recursive: true }).map(
        (name) => `${top}/${name.replaceAll('\\', '/')}`,
      ),
    )
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file) && !MAY_KNOW_MODALITIES.test(file));
  expect(files.length).toBeGreaterThan(100);
  const offences = files.flatMap((file) =>
    readFileSync(new URL(file, root), 'utf8')
      .split('\n')
      .filter((line) => TESTS_A_MODALITY.test(line))
      .map((line) => `${file}: ${line.trim()}`),
  );
  expect(offences).toEqual([]);
});
