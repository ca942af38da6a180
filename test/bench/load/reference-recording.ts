import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DataClient } from '#main/studio/data/data-client.ts';
import { BatchBuilder } from '#main/recording/batch.ts';
import { DIST } from '../../support/environment.ts';
import { cloudPayload, signalPayload, SIGNALS } from './payloads.js';
import { cloudChannel, HELLO, manifestOf, openingOf, readyOf, signalChannel } from './terms.js';

export const REFERENCE_S = 600;
export const PLOTTED = Array.from({ length: SIGNALS }, (_, lane) => ({
  channel: 'signals',
  path: `/q_rad/${lane}`,
}));
const SIGNAL_HZ = 1000;
const CLOUD_EVERY_S = 2;
const POINTS = 100_000;

export const builtDataClient = (home) =>
  new DataClient(pathToFileURL(join(DIST, 'node/data-worker.js')), home);

/** Records `lengthS` of session as `awp-studio record` does, but on a clock that does not wait. */
export async function writeReferenceRecording(file, lengthS) {
  const service = builtDataClient(dirname(file));
  await service.create('reference', { file }, BigInt(Date.now()) * 1_000_000n);
  const channels = [signalChannel(SIGNAL_HZ), cloudChannel(1 / CLOUD_EVERY_S)];
  const batch = new BatchBuilder();
  let [timeNs, id] = [0, 0];
  const say = (author, message) =>
    batch.add(++timeNs, {
      kind: 'message',
      connection: 1,
      author,
      text: JSON.stringify({ jsonrpc: '2.0', ...message }),
    });
  const call = (method, params, result, [caller, callee] = ['agent', 'world']) => {
    say(caller, { id: ++id, method, params });
    say(callee, { id, result });
  };
  const send = (channel_id, seq, payload) => {
    const frame = {
      channel_id,
      seq,
      ts_mono_ns: timeNs,
      ts_send_ns: timeNs,
      flags: seq === 1 ? 9 : 1,
      payload,
    };
    batch.add(++timeNs, { kind: 'frame', connection: 1, author: 'world', binding: 'stream', frame });
  };

  call('initialize', HELLO, manifestOf(channels));
  call('session.open', openingOf(channels), {
    ...readyOf(channels),
    session_token: '[redacted:sha256:5b1c09e2]',
  });
  let stored;
  for (let second = 0; second < lengthS; second++) {
    timeNs = 1e6 + second * 1e9;
    const pong = { origin_ns: timeNs, receive_ns: timeNs, transmit_ns: timeNs };
    call('ping', { origin_ns: pong.origin_ns }, pong);
    call('ping', { origin_ns: pong.origin_ns }, pong, ['world', 'agent']);
    if (second % CLOUD_EVERY_S === 0) send(2, second / CLOUD_EVERY_S + 1, cloudPayload(POINTS, second / 7));
    for (let sample = 0; sample < SIGNAL_HZ; sample++) {
      timeNs = 1.5e6 + second * 1e9 + (sample * 1e9) / SIGNAL_HZ;
      send(1, second * SIGNAL_HZ + sample + 1, signalPayload(timeNs / 1e9, lengthS));
    }
    await stored;
    stored = service.append('reference', batch.take());
  }
  // Live, the worker does this between batches, in the time that this clock skips.
  const plot = { signals: PLOTTED, columns: 1 };
  while (!(await service.query('reference', 'signals', plot, 'live')).isComplete);
  call('session.close', undefined, {});
  await service.append('reference', batch.take());
  const problem = await service.close('reference');
  await service.stop();
  if (problem) throw new Error(problem.detail);
}
