// A recording that Python's mcap has written anew reads as the original does.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { mergeTracks } from '#main/recording/store.ts';
import { peer } from '../support/environment.ts';
import { readWhole } from '../support/files.ts';
import { fileWith } from '../support/logs.ts';
import { runToEnd, scratchFolder } from '../support/processes.ts';
import { happenings, perform } from '../support/random-session.ts';
import { incompressible, recordedSession } from '../support/recorded-session.ts';

const REPACK = `
import json, sys
from mcap.reader import NonSeekingReader
from mcap.writer import CompressionType, IndexType, Writer
source, folder, ways = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
read = lambda: NonSeekingReader(open(source, 'rb'), validate_crcs=True)
for name, way in ways.items():
    options = {'chunk_size': 2000, **way.get('writer', {})}
    options['compression'] = CompressionType[options.get('compression', 'ZSTD')]
    if way.get('bare'):
        options.update(index_types=IndexType.NONE, repeat_channels=False, use_statistics=False, use_summary_offsets=False)
    with open(f'{folder}/{name}', 'wb') as file:
        writer, ids = Writer(file, **options), {}
        writer.start(profile=way.get('profile', 'awp-studio'))
        schema = writer.register_schema('unused', 'jsonschema', b'{}')
        writer.add_attachment(0, 0, 'notes.txt', 'text/plain', b'Repacked')
        for count, (_, channel, message) in enumerate(read().iter_messages(log_time_order=not way.get('in_file_order'))):
            if channel.id not in ids: ids[channel.id] = writer.register_channel(channel.topic, channel.message_encoding, 0)
            if count != way.get('drop'):
                writer.add_message(ids[channel.id], message.log_time, message.data, message.publish_time, message.sequence)
        for record in [] if way.get('no_metadata') else read().iter_metadata(): writer.add_metadata(record.name, record.metadata)
        writer.finish()`;

const LOSSLESS = {
  zstd: {},
  lz4: { writer: { compression: 'LZ4' } },
  'lz4 in large chunks': { writer: { compression: 'LZ4', chunk_size: 2 ** 20 } },
  uncompressed: { writer: { compression: 'NONE' } },
  'no chunks': { writer: { use_chunking: false } },
  'no checksums': { writer: { enable_crcs: false, enable_data_crcs: false } },
  'no indexes, summary or profile': { bare: true, profile: '' },
  'in the order of the file, with no summary': { in_file_order: true, bare: true },
};

async function repack(path, ways) {
  const folder = scratchFolder();
  const { code, stderr } = await runToEnd(peer('python'), ['-c', REPACK, path, folder, JSON.stringify(ways)]);
  expect(code, stderr).toBe(0);
  return (name) => join(folder, name);
}

async function record() {
  vi.useFakeTimers();
  const session = recordedSession();
  const list = fc.sample(happenings, { seed: 3, numRuns: 8 }).flat();
  perform(session, list, () => vi.advanceTimersByTime(40));
  for (const payload of [new Uint8Array(200_000).fill(7), incompressible(200_000)])
    session.frame(payload, { channel_id: 2 });
  vi.useRealTimers();
  await session.close();
  return session.place.file;
}

async function contentsOf(path) {
  const { source, info, query } = await readWhole(path);
  const times = [...mergeTracks(source.store.tracks, -1, Infinity)].map(({ record }) => record.timeNs);
  const found = times.map((timeNs) => source.store.findRaw(timeNs));
  return {
    info,
    findings: query('findings'),
    plot: query('signals', { signals: [{ channel: 'joints', path: '/q' }], spanNs: 60e9, columns: 200 }),
    records: found.map(({ topic, timeNs, bytes }) => `${topic} ${timeNs} ${bytes.toString('base64')}`),
  };
}

test.for(['a recording', 'a clip'])('%s reads the same however it was repacked', async (what) => {
  let path = await record();
  if (what === 'a clip')
    ({ path } = await (await readWhole(path)).export('mcap', { range: { fromNs: 5e9 } }));
  const [original, pathOf] = [await contentsOf(path), await repack(path, LOSSLESS)];
  expect(original.info.complete).toBe(true);
  expect(original.records.length).toBeGreaterThan(100);
  for (const name of Object.keys(LOSSLESS)) expect(await contentsOf(pathOf(name)), name).toEqual(original);
  for (const file of [path, pathOf('no chunks')])
    expect(await contentsOf(fileWith(gzipSync(readFileSync(file))))).toEqual(original);
});

test('what a repacking lost is named, and a damaged chunk of any kind costs only itself', async () => {
  const path = await record();
  const pathOf = await repack(path, { ...LOSSLESS, short: { drop: 50 }, headless: { no_metadata: true } });
  expect((await readWhole(pathOf('short'))).info.losses).toEqual([expect.stringContaining('lacks 1 record')]);
  await expect(readWhole(pathOf('headless'))).rejects.toThrow('lacks its header');

  const { records } = await contentsOf(path);
  for (const name of ['zstd', 'lz4']) {
    const bytes = readFileSync(pathOf(name));
    const nameAt = bytes.indexOf(name, 4000);
    const damaged = await contentsOf(fileWith(bytes.fill(0xff, nameAt + 40, nameAt + 60)));
    expect(damaged.info.losses).toEqual([expect.stringMatching(/^The chunk at byte \d+ .* was skipped/)]);
    expect(records.length - damaged.records.length).toSatisfy((lost) => lost > 0 && lost < 20);
  }
});
