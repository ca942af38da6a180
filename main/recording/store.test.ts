import { existsSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { readMcap } from '#test/support/mcap.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { EPOCH_NS, incompressible, recordedSession } from '#test/support/recorded-session.ts';

const filled = (bytes, value) => new Uint8Array(bytes).fill(value);
const frameAt = (session, atNs = undefined) => session.query('frame', { channel: 'joints' }, atNs);

it('finds the newest frame at any cursor, whichever chunk it is in', () => {
  const steps = fc.array(fc.record({ waitMs: fc.nat(50), bytes: fc.constantFrom(0, 1, 40, 400_000) }), {
    minLength: 1,
    maxLength: 30,
  });
  fc.assert(
    fc.property(steps, (list) => {
      const session = recordedSession().open();
      const times = list.map(
        ({ waitMs, bytes }, index) => (session.wait(waitMs), session.frame(filled(bytes, index))),
      );
      times.forEach((timeNs, index) => {
        const { frame } = frameAt(session, timeNs);
        expect([frame.seq, frame.payload.length, frame.payload.at(-1) ?? index]).toEqual([
          index + 1,
          list[index].bytes,
          index,
        ]);
        expect(frameAt(session, timeNs - 1)?.timeNs).toBe(times[index - 1]);
      });
      session.close();
    }),
    { seed: 7, numRuns: 20 },
  );
});

it('writes twice a second, and then answers from the file', () => {
  vi.useFakeTimers();
  const session = recordedSession().open();
  const [firstNs, timeNs] = [1, 2].map((q) => {
    const atNs = session.frame({ q });
    vi.advanceTimersByTime(500);
    return atNs;
  });
  vi.useRealTimers();
  expect(Buffer.from(frameAt(session, firstNs).frame.payload).toString()).toBe('{"q":1}');

  truncateSync(session.place.file);
  expect(() => frameAt(session, timeNs)).toThrow('cut short');
});

it('makes a file that MCAP’s own reader gives back in order, to the nanosecond', async () => {
  const file = join(scratchFolder(), 'a run ü.mcap');
  const session = recordedSession({ place: { file } }).open();
  for (let count = 0; count < 5; count++) {
    session.frame(filled(600_000, count));
    session.notify('session.telemetry', { window_ms: 1000 });
  }
  expect(await session.close()).toBeUndefined();

  const { messages, metadata, statistics } = await readMcap(file);
  expect(messages.map(({ logTime }) => logTime)).toEqual(
    Array.from({ length: 14 }, (_, index) => EPOCH_NS + BigInt(index + 1)),
  );
  expect(messages.slice(3, 6).map(({ topic }) => topic)).toEqual(['control', 'channels/joints', 'heartbeat']);
  expect(statistics.messageCount).toBe(14n);
  expect(Object.fromEntries(metadata[0].metadata)).toEqual({
    crc32: expect.stringMatching(/^\d+$/),
    format_version: '2',
    epoch_ns: String(EPOCH_NS),
    recording_id: 'source',
    from_ns: '0',
  });
});

it('compresses the chunks that gain by it, unless the recorder has fallen behind', async () => {
  const session = recordedSession().open();
  const { append } = session.service;
  const payloads = [filled(200_000, 1), incompressible(200_000), filled(200_000, 2), filled(200_000, 3)];
  const times = payloads.map((payload, index) => {
    session.service.append = (id, batch) => append(id, batch, index === 2);
    return session.frame(payload);
  });
  const read = times.map((timeNs) => frameAt(session, timeNs).frame.payload);
  expect(read.map((payload, index) => Buffer.compare(payload, payloads[index]))).toEqual([0, 0, 0, 0]);
  await session.close();
  const { chunks } = await readMcap(session.place.file);
  expect(chunks.map(({ compression }) => compression)).toEqual(['zstd', '', '', 'zstd', 'zstd']);
});

it('says so when it cannot write, and goes on answering from memory', () => {
  const blocked = join(scratchFolder(), 'a file');
  writeFileSync(blocked, '');
  const session = recordedSession({
    place: { file: join(blocked, 'run.mcap') },
  }).open();
  session.frame({});
  const timeNs = session.frame(filled(2 ** 21, 9));
  session.frame(filled(2 ** 21, 10));
  expect(session.query('moment').storeProblem.title).toBe('Recording to disk has stopped');
  expect(frameAt(session, timeNs).frame.payload[0]).toBe(9);

  for (let count = 0; count < 50; count++) session.frame(incompressible(2 ** 21, count));
  expect([frameAt(session, timeNs)?.timeNs === timeNs, frameAt(session).frame.payload[0]]).toEqual([
    false,
    49,
  ]);
});

it.runIf(process.platform !== 'win32')('keeps a recording from other users', () => {
  const file = join(scratchFolder(), 'run.mcap');
  recordedSession({ place: { file } }).close();
  expect(existsSync(file) && statSync(file).mode & 0o777).toBe(0o600);
});
