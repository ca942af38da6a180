import { join } from 'node:path';
import { BatchBuilder } from '#main/recording/batch.ts';
import { builtDataClient } from './reference-recording.ts';
import { HELLO, manifestOf, openingOf, readyOf, signalChannel } from './terms.js';

const RATE_HZ = 100;
const CHANNELS = [signalChannel(RATE_HZ)];

/** A file for each run, in which six joints settle while one action lasts. Returns their folder. */
export async function writeRuns(root, count, frames) {
  const service = builtDataClient(root);
  const folder = join(root, 'runs');
  for (let seed = 0; seed < count; seed++) {
    const file = join(folder, `${seed}.mcap`);
    const batch = new BatchBuilder();
    let [timeNs, id, status_seq] = [0, 0, 0];
    const say = (author, message) =>
      batch.add(++timeNs, {
        kind: 'message',
        connection: 1,
        author,
        text: JSON.stringify({ jsonrpc: '2.0', ...message }),
      });
    const call = (method, params, result) => {
      say('agent', { id: ++id, method, params });
      say('world', { id, result });
    };
    const status = (state) => ({ action_id: 'a', state, status_seq: ++status_seq, ts_mono_ns: timeNs });
    call('initialize', HELLO, manifestOf(CHANNELS));
    call(
      'session.open',
      openingOf(CHANNELS, { embodiment: 'cart', seed }),
      readyOf(CHANNELS, { isAgent: true }),
    );
    call(
      'action.submit',
      { action_id: 'a', type: 'go_to', params: {} },
      { ...status('accepted'), received_ts_mono_ns: timeNs },
    );
    say('world', { method: 'action.status', params: status('executing') });
    for (let seq = 1; seq <= frames; seq++) {
      timeNs = (seq * 1e9) / RATE_HZ;
      const q_rad = [0, 1, 2, 3, 4, 5].map(
        (joint) => Math.exp(-seq / 300) * Math.sin(seq / 20 + joint + seed),
      );
      const payload = Buffer.from(JSON.stringify({ q_rad }));
      const frame = { channel_id: 1, seq, ts_mono_ns: timeNs, ts_send_ns: timeNs, flags: 1, payload };
      batch.add(timeNs, { kind: 'frame', connection: 1, author: 'world', binding: 'inline', frame });
    }
    say('world', { method: 'action.status', params: { ...status('completed'), progress: 1 } });
    call('session.close', undefined, {});
    await service.create(`run-${seed}`, { file }, 1790000000000000000n);
    await service.append(`run-${seed}`, batch.take());
    await service.close(`run-${seed}`);
  }
  await service.stop();
  return folder;
}
