import { dirname } from 'node:path';
import { BatchBuilder } from '#main/recording/batch.ts';
import { signalPayload } from './payloads.js';
import { builtDataClient } from './reference-recording.ts';
import { HELLO, manifestOf, openingOf, readyOf, signalChannel } from './terms.js';

const channels = [signalChannel(10)];
const ROUNDS = 100;
const FRAMES_PER_ACTION = 5;

/** A tap's recording of `count` agents that are all there at once, each with 100 frames and 20 actions. */
export async function writeOverlappingSessions(file, count) {
  const service = builtDataClient(dirname(file));
  await service.create('many', { file }, BigInt(Date.now()) * 1_000_000n);
  const batch = new BatchBuilder();
  let [timeNs, id] = [0, 0];
  const add = (entry) => batch.add((timeNs += 10_000), entry);
  const call = (connection, method, params, result) => {
    const say = (author, body) =>
      add({ kind: 'message', connection, author, text: JSON.stringify({ jsonrpc: '2.0', id, ...body }) });
    id += 1;
    say('agent', { method, params });
    say('world', { result });
  };
  const inEach = (work) => {
    for (let connection = 1; connection <= count; connection++) work(connection);
    void service.append('many', batch.take());
  };

  inEach((connection) => {
    const ready = { ...readyOf(channels, { isAgent: true }), session_id: `sess_${connection}` };
    call(connection, 'initialize', HELLO, manifestOf(channels));
    call(connection, 'session.open', openingOf(channels, { embodiment: 'cart' }), ready);
  });
  for (let round = 1; round <= ROUNDS; round++)
    inEach((connection) => {
      const frame = {
        channel_id: 1,
        seq: round,
        ts_mono_ns: timeNs,
        flags: 1,
        payload: signalPayload(timeNs / 1e9, 60),
      };
      add({ kind: 'frame', connection, author: 'world', binding: 'inline', frame });
      if (round % FRAMES_PER_ACTION > 0) return;
      const submit = {
        action_id: `a${round}`,
        type: 'go_to',
        params: { x_m: connection },
        basis_ts_mono_ns: frame.ts_mono_ns,
      };
      const stamps = {
        status_seq: round / FRAMES_PER_ACTION,
        ts_mono_ns: timeNs,
        received_ts_mono_ns: timeNs,
      };
      call(connection, 'action.submit', submit, {
        action_id: submit.action_id,
        state: 'completed',
        ...stamps,
      });
    });
  inEach((connection) => call(connection, 'session.close', undefined, {}));
  const problem = await service.close('many');
  await service.stop();
  if (problem) throw new Error(problem.detail);
}
