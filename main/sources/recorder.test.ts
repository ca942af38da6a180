import { MessageChannel } from 'node:worker_threads';
import { expect, it, onTestFinished } from 'vitest';
import { connectRpc } from '#shared/api/rpc.ts';
import { readWhole } from '#test/support/files.ts';
import { unpackedBytes } from '#test/support/mcap.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { dataService } from '#test/support/recorded-session.ts';
import { Recorder } from './recorder.ts';

function slowRecorder(file = `${scratchFolder()}/run.mcap`) {
  const { port1, port2 } = new MessageChannel();
  onTestFinished(() => port1.close());
  const over = (port) => ({
    post: (message) => port.postMessage(message),
    listen: (receive) => port.on('message', receive),
  });
  connectRpc(dataService(), over(port2));
  return new Recorder({
    id: 'source',
    service: connectRpc({}, over(port1)),
    place: { file },
    maxQueuedBytes: 2.5 * 2 ** 20,
  });
}

it('drops only frames when the store falls behind, and records exactly how many', async () => {
  const recorder = slowRecorder();
  // Nothing is stored until this thread yields.
  for (let seq = 1; seq <= 10; seq++) {
    const frame = { channel_id: 1, seq, ts_mono_ns: 0, flags: 1, payload: new Uint8Array(2 ** 20) };
    recorder.record({ kind: 'frame', connection: 1, author: 'world', binding: 'stream', frame });
  }
  recorder.record({
    kind: 'message',
    connection: 1,
    author: 'world',
    text: '{"jsonrpc":"2.0","method":"world.event"}',
  });

  const { rows } = await recorder.query(
    'wire',
    { show: 'all', search: '', expanded: [], start: 0, count: 10 },
    'live',
  );
  expect(rows).toMatchObject([
    { frames: 3 },
    { title: 'loss', summary: expect.stringContaining(`7 frames (${7 * 2 ** 20} bytes)`) },
    { title: 'world.event' },
  ]);
  await recorder.close();
});

it('drops messages sooner than run out of memory, says how many, and still learns their credentials', async () => {
  const file = `${scratchFolder()}/run.mcap`;
  const recorder = slowRecorder(file);
  const say = (params) =>
    recorder.record({
      kind: 'message',
      connection: 1,
      author: 'world',
      text: JSON.stringify({ jsonrpc: '2.0', method: 'x-acme.note', params }),
    });
  for (let count = 0; count < 8; count++) say({ filler: 'x'.repeat(2 ** 20) });
  say({ session_token: 'st_only_in_a_dropped_message' });
  await recorder.query('moment', {}, 'live');
  say({ quoted: 'st_only_in_a_dropped_message' });

  await recorder.close();

  expect((await readWhole(file)).info.losses).toEqual([expect.stringContaining('dropped 4 messages')]);
  const stored = unpackedBytes(file);
  expect(['quoted', 'st_only_in'].map((text) => stored.includes(text))).toEqual([true, false]);
});
