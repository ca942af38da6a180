// Each case runs the built command under a heap that the input would overflow if it were taken whole.
import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { MCAP_MAGIC, Opcode } from '@mcap/core';
import { expect, test } from 'vitest';
import { encodeFrame } from '#shared/awp/frames.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { COSTLY_SCHEMAS } from '#test/support/costly-schemas.ts';
import { ROOT } from '#test/support/environment.ts';
import { readWhole } from '#test/support/files.ts';
import { eventually } from '#test/support/links.ts';
import { runStudio, scratchFolder, spawnStudio } from '#test/support/processes.ts';
import { smallManifest, smallReady, startSmallWorld } from '#test/support/small-world.ts';
import { chained, fileWith, smallAudit } from '../support/logs.ts';

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=256' };
const newFile = () => join(scratchFolder(), 'run.mcap');
const scriptOf = (...steps) => fileWith(JSON.stringify({ embodiment: 'arm_01', steps }), 'script.json');

function withChannels(count) {
  const manifest = smallManifest();
  const [joints] = manifest.observation_channels;
  const more = Array.from({ length: count - 1 }, (_, at) => ({ ...joints, id: `c${at}` }));
  return { ...manifest, observation_channels: [joints, ...more] };
}

test.for([
  ['over 32 MiB', () => `"${'x'.repeat(LIMITS.messageBytes)}"`, 'larger than 32 MiB'],
  ['of ten million objects', () => `[${'{},'.repeat(10e6)}{}]`, 'not a frame may have 8 MiB'],
  ['of two million objects', () => `[${'{},'.repeat(2e6)}{}]`, 'more than 200,000 values'],
  ['four million levels deep', () => '['.repeat(4e6) + ']'.repeat(4e6), 'more than 128 levels deep'],
  ['with 4,097 channels', () => JSON.stringify(withChannels(4097)), '4,097 channels, and the limit is 4,096'],
])('refuses a manifest %s, and names the limit', async ([, manifest, limit]) => {
  const world = await startSmallWorld({
    initialize: () => void world.controls[0].socket.send(`{"jsonrpc":"2.0","id":1,"result":${manifest()}}`),
  });
  const { code, stderr } = await runStudio(['run', world.url, '--script', scriptOf({ wait_ms: 1 })], CAPPED);
  expect(stderr).toContain('past the studio’s limits');
  expect(stderr).toContain(limit);
  expect([1, 2]).toContain(code);
});

test('sends the actions whose schemas are too costly to check, and says so', async () => {
  const manifest = smallManifest();
  const cases = Object.values(COSTLY_SCHEMAS).map(([schema, params], at) => ({
    type: `t${at}`,
    schema,
    params,
  }));
  const action_types = (manifest.embodiments[0].action_types = cases.map(({ type }) => type));
  const [wave] = manifest.action_schemas;
  manifest.action_schemas = cases.map(({ type, schema }) => ({ ...wave, type, params_schema: schema }));
  const world = await startSmallWorld({
    initialize: () => manifest,
    'session.open': () => smallReady({ granted: { ...smallReady().granted, action_types } }),
  });
  const steps = cases.map(({ type, params }) => ({ submit: { type, params }, expect: 'admitted' }));
  const { code, stderr } = await runStudio(
    ['run', world.url, '--script', scriptOf(...steps), '--out', newFile()],
    CAPPED,
  );
  expect(stderr).toContain('The params of t0 are not checked: it has more than 1,000 parts.');
  expect(world.received.flatMap(({ params }) => params?.type ?? [])).toEqual(action_types);
  expect(code).toBe(0);
});

test('records 4,096 channels, frames on ids that were never granted, and what follows a frame too large', async () => {
  const manifest = withChannels(LIMITS.channels);
  const channels = manifest.observation_channels.map(({ id }, at) => ({
    channel: id,
    rate_hz: 10,
    channel_id: at + 1,
  }));
  const world = await startSmallWorld({
    initialize: () => manifest,
    'session.open': (_, { url }) =>
      smallReady({
        granted: { channels, action_types: [], envelopes: [] },
        stream_endpoints: [{ binding: 'ws', url: `${url}/stream` }, { binding: 'inline' }],
      }),
  });
  const out = newFile();
  const { child, ended } = spawnStudio(['record', world.url, '--out', out], CAPPED);
  const send = (channel_id, seq, payload = Buffer.from('{}')) =>
    world.streams.at(-1).socket.send(encodeFrame({ channel_id, seq, ts_mono_ns: seq, flags: 1, payload }));
  try {
    await eventually(() => expect(world.streams).toHaveLength(1));
    for (let channelId = 1; channelId <= 2 * LIMITS.channels; channelId++) send(channelId, 1);
    send(1, 2, Buffer.alloc(LIMITS.frameBytes));
    await eventually(() => expect(world.streams).toHaveLength(2));
    send(1, 3);
    await new Promise((resolve) => world.streams[1].socket.once('pong', resolve).ping());
  } finally {
    child.kill('SIGINT');
  }
  const { code, stderr } = await ended;
  expect(stderr).toContain('It is larger than 16 MiB');
  expect(code).toBe(0);
  const counts = (await readWhole(out)).info.channels.map(({ frames }) => frames);
  expect(counts.slice(0, LIMITS.channels)).toEqual([2, ...Array(LIMITS.channels - 1).fill(1)]);
});

test('skips the lines of a gzipped log that are too long, too deep or too many values, and reads the rest', async () => {
  const lines = chained(smallAudit()).map((line) => gzipSync(`${line}\n`));
  const long = [...Array(4).fill(gzipSync(Buffer.alloc(LIMITS.logLineBytes / 2, 'x'))), gzipSync('\n')];
  const others = [`{"a":${'['.repeat(20 * MIB)}\n`, `{"a":[${'{},'.repeat(10e6)}{}]}\n`].map((line) =>
    gzipSync(line),
  );
  const path = fileWith(Buffer.concat([...lines.slice(0, 4), ...long, ...others, ...lines.slice(4)]));
  const info = JSON.parse((await runStudio(['info', path, '--json'], CAPPED)).stdout);
  expect(info).toMatchObject({ skipped_lines: [5, 6, 7], actions: [{ state: 'completed' }] });
});

test.for([
  ['is over 1 GiB', 1, /"complete": ?false/],
  ['unpacks to over 1 GiB', 25, /it unpacks to more than 64 MiB/],
])('reads no chunk of a recording that %s', async ([, sizeAt, outcome]) => {
  const bytes = readFileSync(join(ROOT, 'test/formats/recording-v2.mcap'));
  let at = MCAP_MAGIC.length;
  while (bytes[at] !== Opcode.CHUNK) at += 9 + Number(bytes.readBigUInt64LE(at + 1));
  bytes.writeBigUInt64LE(BigInt(LIMITS.chunkBytes + 1000), at + sizeAt);
  const path = fileWith(bytes, 'forged.mcap');
  truncateSync(path, 3 * LIMITS.chunkBytes); // Sparse, so it takes no room.
  const { stdout, stderr } = await runStudio(['info', path, '--json'], CAPPED);
  expect(stdout + stderr).toMatch(outcome);
});

test.for([
  ['zeros', '\0'],
  ['empty lines', '\n'],
])('stops reading a log that unpacks to 16 GiB of %s, and keeps what came before', async ([, filler]) => {
  const bomb = Array(1024).fill(gzipSync(Buffer.alloc(16 * MIB, filler)));
  const path = fileWith(Buffer.concat([gzipSync(`${chained(smallAudit()).join('\n')}\n`), ...bomb]));
  const info = JSON.parse((await runStudio(['info', path, '--json'], CAPPED)).stdout);
  expect(info).toMatchObject({ complete: false, actions: [{ state: 'completed' }] });
  expect(info.losses[0]).toContain('expands more than 200 times');
});
