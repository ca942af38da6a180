import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { McapWriter, TempBuffer } from '@mcap/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ROOT } from '#test/support/environment.ts';
import { readWhole } from '#test/support/files.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { openFile } from '../sources/file/open-file.ts';

async function written(messages, options) {
  const buffer = new TempBuffer();
  const writer = new McapWriter({ writable: buffer, ...options });
  await writer.start({ profile: '', library: '' });
  for (const topic of 'ab')
    await writer.registerChannel({ topic, schemaId: 0, messageEncoding: 'json', metadata: new Map() });
  for (const [number, [channelId, time]] of messages.entries()) {
    const logTime = BigInt(time);
    await writer.addMessage({
      channelId,
      sequence: 0,
      logTime,
      publishTime: logTime,
      data: Buffer.from(String(number)),
    });
  }
  await writer.end();
  return buffer.get();
}

const path = join(scratchFolder(), 'file.mcap');
const time = fc.oneof(
  fc.nat(6),
  fc.nat(40).map((step) => 1000 * step),
);
const messages = fc.array(fc.tuple(fc.nat(1), time), { minLength: 1, maxLength: 60, size: 'max' });
const options = fc.record({
  chunkSize: fc.integer({ min: 1, max: 400 }),
  useChunks: fc.boolean(),
  useMessageIndex: fc.boolean(),
});

it('gives each message once, by log time and then by place in the file, however the chunks overlap', () =>
  fc.assert(
    fc.asyncProperty(messages, options, async (all, packing) => {
      writeFileSync(path, await written(all, packing));
      const file = await openFile(path, {});
      const epoch = Math.min(...all.map(([, logTime]) => logTime));
      for (const { channel, track } of file.source.store.channels) {
        const expected = [...all.entries()]
          .filter(([, [channelId]]) => 'ab'[channelId] === channel)
          .sort(([, a], [, b]) => a[1] - b[1]);
        // Backwards first, so that no answer comes from reading on in order.
        const times = expected.map((_, at) => track.timeAt(expected.length - 1 - at)).reverse();
        const numbers = Array.from(track.read(0, Infinity), ({ frame }) => Number(frame.payload.toString()));
        expect(numbers).toEqual(expected.map(([number]) => number));
        expect(times).toEqual(times.toSorted((a, b) => a - b));
        expected.forEach(([, [, logTime]], at) => {
          expect(times[at] - (logTime - epoch)).toSatisfy((shiftNs) => shiftNs >= 0 && shiftNs <= at);
          for (const atNs of [times[at] - 1, times[at]])
            expect(track.countUpTo(atNs)).toBe(times.filter((each) => each <= atNs).length);
        });
        expect(track.countUpTo(file.source.endNs)).toBe(expected.length);
      }
      file.close();
    }),
    { seed: 19, numRuns: 150 },
  ));

it('never gives a message other than it was written, whichever byte is changed', async () => {
  const all = Array.from({ length: 12 }, (_, at) => [at % 2, 1000 * at]);
  const bytes = await written(all, { chunkSize: 120 });
  for (let at = 0; at < bytes.length; at += 3) {
    writeFileSync(path, bytes.with(at, bytes[at] ^ 0x41));
    const file = await openFile(path, {}).catch(
      (error) => void expect(error.problem.kind).toBe('invalid-input'),
    );
    if (!file?.source.foreign) {
      file?.close();
      continue;
    }
    const found = file.source.store.channels.flatMap(({ channel, track }) =>
      [...track.read(0, track.length)].flatMap(({ frame, timeNs }) =>
        frame
          ? [
              [
                Number(frame.payload.toString()),
                'ab'.indexOf(channel),
                timeNs + Number(file.source.store.header.epochNs),
              ],
            ]
          : [],
      ),
    );
    for (const [number, ...message] of found) expect(message, `byte ${at}`).toEqual(all[number]);
    if (found.length < all.length) expect(file.status.isComplete, `byte ${at}`).toBe(false);
    file.close();
  }
});

it('opens the stored clip of such a file at its own range, with the message from before it', async () => {
  const { info, query } = await readWhole(join(ROOT, 'test/formats/foreign-clip-v2.mcap'));
  expect(info).toMatchObject({ from_s: 4.5, to_s: 7, channels: [{ name: '/speed', frames: 3 }] });
  expect(Buffer.from(query('frame', { channel: '/speed' }, 4.5e9).frame.payload).toString()).toBe('{"v": 4}');
});
