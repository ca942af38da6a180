import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Redactor } from '#main/sources/redactor.ts';
import { SettingsStore } from '#main/studio/core/settings-store.ts';
import { readInlineFrame, splitInlineFrame } from '#main/awp/inline-frames.ts';
import { parseScript } from '#main/control/script/read-script.ts';
import { importMapping } from '#main/control/teleop/mappings.ts';
import { exceedsIntegerRange } from '#shared/awp/integer-range.ts';
import { parseMessage } from '#shared/awp/json-rpc.ts';
import { checkManifest } from '#shared/awp/manifest-check.ts';
import { salvageManifest } from '#shared/awp/salvage-manifest.ts';
import { readColors, readScalars } from '#shared/codecs/kinds/picture.ts';
import { fieldFor } from '#shared/forms/field.ts';
import { initialParams } from '#shared/forms/initial-value.ts';
import { parseJson } from '#shared/base/json.ts';
import { checkJpegSize } from '#shared/codecs/jpeg.ts';
import { decodePcm } from '#shared/codecs/pcm.ts';
import { readPointCloud } from '#shared/codecs/point-cloud.ts';
import { findPositions } from '#shared/codecs/positions.ts';
import { readRawLayout } from '#shared/codecs/raw-image.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { readVideoFormat, readVideoUnit } from '#shared/codecs/video/units.ts';
import { readSceneGraph } from '#shared/codecs/scene-graph.ts';
import { readTransforms } from '#shared/codecs/transforms.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { proposeMappings } from '#shared/control/teleop/proposal.ts';
import { drivenManifest } from '#test/support/driven-world.ts';
import { ROOT } from '#test/support/environment.ts';
import { jpegDeclaring } from '#test/support/pictures.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { parseLayout, toLayoutFile } from '../../renderer/shell/dock/layout.ts';
import { holds, PATIENT } from './holds.ts';
import { mutatedBytes, mutatedJson, mutatedValue, place } from './mutations.ts';
import { traces } from './sessions.ts';

const sample = (name) => JSON.parse(readFileSync(join(ROOT, 'test/formats', name), 'utf8'));

/** What a reader returns, or nothing if it refuses. A slip such as a `TypeError` is no refusal. */
function unlessRefused(read, isRefusal) {
  try {
    return read();
  } catch (error) {
    if (isRefusal(error)) return undefined;
    throw error;
  }
}
const isProblem = (error) => error instanceof ProblemError;
const isSentence = (error) =>
  error instanceof SyntaxError ||
  error.code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ||
  error.message.endsWith('.');

test('the scan of a long text lets through all JSON within the limits', () => {
  const agrees = fc.property(fc.jsonValue({ stringUnit: fc.constantFrom(...'a"\\,[{') }), (value) => {
    const text = JSON.stringify(value);
    expect(parseJson(` ${text}`, text.length)).toEqual(JSON.parse(text));
  });
  return holds(agrees, 300);
});

test('any message is classified, and recorded without its token', PATIENT, async () => {
  const messages = fc.tuple(await traces(), place).map(([lines, at]) => lines[at % lines.length].msg ?? {});
  const paths = ['/params/times', '/granted/channels/length', '/granted/channels/0', '/__proto__'];
  const isContained = fc.property(mutatedJson(messages), (bytes) => {
    const text = bytes.toString();
    const { message, value } = parseMessage(text);
    if (!/\d{16}/.test(text)) expect(exceedsIntegerRange(text, value)).toBe(false);
    const [whole, split] = [readInlineFrame(message), splitInlineFrame(bytes)];
    if (whole?.frame && split) expect(split.payload).toEqual(whole.frame.payload);

    const redactor = new Redactor();
    const redact = (body) => redactor.redact({ kind: 'message', text: body }).text;
    redact(JSON.stringify({ result: { safety_policy: { audit: { redact_paths: paths } } } }));
    const token = parseMessage(redact(text)).value?.result?.session_token;
    if (typeof token === 'string') expect(token).toMatch(/^\[redacted:/);
  });
  await holds(isContained, 500);
});

test('a manifest is judged, and gives forms and mappings if it is valid or salvaged', PATIENT, async () => {
  const real = fc
    .sample(await traces(), { seed: 1, numRuns: 10 })
    .flat()
    .map(({ msg }) => msg?.result);
  const manifests = fc.constantFrom(drivenManifest(), ...real.filter((result) => result?.action_schemas));
  const isContained = fc.property(mutatedJson(manifests), (bytes) => {
    const { value } = parseMessage(bytes.toString());
    const verdict = checkManifest(value);
    if (verdict.violations) expect(verdict.violations).not.toEqual([]);
    const { manifest, paramsChecks } = verdict.violations ? salvageManifest(value) : verdict;
    for (const { type, params_schema } of manifest.action_schemas) {
      const params = initialParams(fieldFor(params_schema, manifest), { frame: 'world' });
      expect(paramsChecks.get(type)(params)).toBeInstanceOf(Array);
    }
    for (const { id } of manifest.embodiments) proposeMappings(manifest, id, false);
  });
  await holds(isContained, 60);
});

const POSE = { frame: 'world', p_m: [1, 2, 3], q: [0, 0, 0, 1] };
const SCENE = {
  entities: [
    { id: 'a', class: 'box', pose: POSE, size_m: [1, 1, 1], affordances: ['pick'], state: { color: '#fff' } },
  ],
  relations: [{ type: 'on', subject: 'a', object: 'b' }],
  transforms: [{ ...POSE, parent: 'map' }],
};

test('a scene or a list of transforms gives only finite poses', () => {
  const isFinite = fc.property(mutatedJson(fc.constant(SCENE)), (bytes) => {
    const { entities = new Map() } = unlessRefused(() => readSceneGraph(bytes), isSentence) ?? {};
    const { transforms = [] } = unlessRefused(() => readTransforms(bytes), isSentence) ?? {};
    const { positions } = findPositions(parseMessage(bytes.toString()).value);
    const poses = [...[...entities.values()].flatMap(({ pose }) => pose ?? []), ...transforms, ...positions];
    expect(poses.flatMap(({ p_m }) => p_m).every(Number.isFinite)).toBe(true);
  });
  return holds(isFinite, 500);
});

test('pixels, sound and points are read within their payload, whatever the layout says', () => {
  const layouts = fc.record({
    format: fc.constantFrom('rgb8', 'bgr8', 'mono16', 'depth32f'),
    sample_format: fc.constantFrom('s16le', 'f32be', 'u8', 'int32'),
    byte_order: fc.constantFrom('little', 'big'),
    ...Object.fromEntries(
      Object.entries({ width: 3, height: 2, stride: 12, rate_hz: 8000, channels: 2 }).map(([key, value]) => [
        key,
        fc.constant(value),
      ]),
    ),
  });
  const payloads = fc.uint8Array({ minLength: 24, maxLength: 24 });
  const isBounded = fc.property(
    mutatedValue(layouts, 2),
    fc.oneof(payloads, mutatedBytes(payloads)),
    (schema, bytes) => {
      const layout = unlessRefused(() => readRawLayout(schema, bytes.length), isSentence);
      if (layout?.format.endsWith('8'))
        expect(readColors(bytes, layout)).toHaveLength(4 * layout.width * layout.height);
      else if (layout) expect(readScalars(bytes, layout)).toHaveLength(layout.width * layout.height);
      const { channels = [] } = unlessRefused(() => decodePcm(schema, bytes), isSentence) ?? {};
      expect(channels.every((samples) => samples.every((level) => Math.abs(level) <= 1))).toBe(true);
      const { points = [] } = unlessRefused(() => readPointCloud(bytes, schema), isSentence) ?? {};
      expect(points.every(Number.isFinite)).toBe(true);
    },
  );
  return holds(isBounded, 500);
});

test('a damaged header of a video is read, or refused in a sentence', () => {
  const keyframes = Object.entries({
    h264: '000000016764000aacb2041bf2e022000003000200000300641e244c900000000168ebc3cb22c00000016588840a',
    h265: '0000000140010c01ffff0000000142010101600000030090000003000003001ea0102049659599a4932bc05a02000000014401c172b462400000012801af',
    vp9: '824983420007f00470',
    av1: '12000a0a0000000337f8e6d7c8023203100080',
  }).map(([codec, hex]) => fc.tuple(fc.constant(codec), mutatedBytes(fc.constant(Buffer.from(hex, 'hex')))));
  const isBounded = fc.property(fc.oneof(...keyframes), ([codec, bytes]) => {
    const unit = unlessRefused(() => readVideoUnit(codec, bytes), isSentence);
    const format = unit && unlessRefused(() => readVideoFormat(unit.parameterSets, unit), isSentence);
    if (!format) return;
    expect(format.width * format.height).toBeLessThanOrEqual(LIMITS.imagePixels);
    unlessRefused(() => format.headerOf?.(unit), isSentence);
  });
  return holds(isBounded, 1000);
});

test('a JPEG that declares too many pixels is refused, whatever stands before its frame header', () => {
  const picture = jpegDeclaring(61_680, 61_680);
  const comments = fc.uint8Array({ maxLength: 200 }).map((text) => [0xff, 0xfe, 0, text.length + 2, ...text]);
  const decoy = [0xff, 0xe1, 0, 11, 0xff, 0xc0, 0, 17, 8, 0, 8, 0, 8];
  const before = fc.array(fc.oneof(comments, fc.constantFrom(decoy, [0xff], [0xff, 0x00], [0xff, 0xd0])));
  const isRefused = fc.property(before, mutatedBytes(fc.constant(picture)), (parts, damaged) => {
    const bytes = Buffer.concat([picture.subarray(0, 2), Buffer.from(parts.flat()), picture.subarray(2)]);
    expect(() => checkJpegSize(bytes)).toThrow('61680×61680 is past the limit');
    unlessRefused(() => checkJpegSize(damaged), isSentence);
  });
  return holds(isRefused, 300);
});

const SCRIPT = {
  embodiment: 'arm_01',
  admin: ['snapshot', 'restore'],
  steps: [
    { submit: { type: 'wave', params: { times: 2 } }, as: 'first', expect: 'admitted' },
    { snapshot: 'here' },
    { cancel: 'first' },
    { restore: 'here' },
  ],
};

test.for([
  ['script', SCRIPT, parseScript],
  ['layout', sample('layout-v1.json'), (bytes) => parseLayout(bytes.toString())],
  ['mapping', sample('mappings-v2.json').kept[0].mapping, (bytes) => importMapping(bytes.toString())],
])('a %s is refused in words, or reads the same when it is written again', PATIENT, ([, valid, parse]) => {
  const rewritten = (value) => Buffer.from(JSON.stringify(valid.root ? toLayoutFile(value) : value));
  expect(parse(Buffer.from(JSON.stringify(valid)))).toBeDefined();
  const isStable = fc.property(mutatedJson(fc.constant(valid)), (bytes) => {
    const value = unlessRefused(() => parse(bytes), isProblem);
    if (value) expect(rewritten(parse(rewritten(value)))).toEqual(rewritten(value));
  });
  return holds(isStable, 300);
});

test('damaged settings are used as they are, or set aside with a reason', PATIENT, () => {
  const isContained = fc.asyncProperty(
    mutatedJson(fc.constant(sample('settings-v1.json'))),
    async (bytes) => {
      const folder = scratchFolder();
      writeFileSync(join(folder, 'settings.json'), bytes);
      const { current, problem } = await SettingsStore.open(join(folder, 'settings.json'));
      rmSync(folder, { recursive: true });
      expect(problem ? current.savedWorlds : current).toEqual(problem ? [] : JSON.parse(bytes.toString()));
    },
  );
  return holds(isContained, 150);
});
