import { join } from 'node:path';
import { BatchBuilder } from '#main/recording/batch.ts';
import { builtDataClient } from '../bench/load/reference-recording.ts';
import { HELLO, manifestOf, openingOf, readyOf, signalChannel } from '../bench/load/terms.js';
import { scratchFolder } from './processes.ts';

const CHANNELS = [signalChannel(10)];
const REFUSAL = {
  code: 4002,
  message: 'AWP_ENVELOPE_EXCEEDED',
  data: { retryable: false, detail: 'Too far.' },
};

/**
 * Records agents as a tap does, at once or one after another. Each sees frames that bear its name, and submits one
 * action, which is refused unless `isRefused` says otherwise. `padding` gives further bytes for each frame.
 */
export async function recordAgents(names, options = {}) {
  const {
    isAtOnce = true,
    frames = 5,
    isRefused = () => true,
    idOf = (name) => `sess_${name}`,
    padding,
    agentOf = (name) => ({ name }),
    seedOf = () => undefined,
  } = options;
  const file = join(scratchFolder(), 'agents.mcap');
  const batch = new BatchBuilder();
  let [timeNs, id] = [0, 0];
  const add = (entry) => batch.add((timeNs += 1e6), entry);
  const stepsOf = (name, at) => {
    const connection = at + 1;
    const say = (author, message) =>
      add({ kind: 'message', connection, author, text: JSON.stringify({ jsonrpc: '2.0', ...message }) });
    const call = (method, params, reply) => {
      say('agent', { id: ++id, method, params });
      say('world', { id, ...reply });
    };
    const see = (seq) => () => {
      const payload = Buffer.from(
        JSON.stringify({ seen_by: `eyes-of-${name}`, seq, q_rad: [seq], more: padding?.(seq) }),
      );
      const frame = { channel_id: 1, seq, ts_mono_ns: timeNs, ts_send_ns: timeNs, flags: 1, payload };
      add({ kind: 'frame', connection, author: 'world', binding: 'inline', frame });
    };
    const [ready, action_id] = [
      { ...readyOf(CHANNELS, { isAgent: true }), session_id: idOf(name) },
      `act-${name}`,
    ];
    const admitted = { action_id, state: 'accepted', status_seq: 1, ts_mono_ns: 0, received_ts_mono_ns: 0 };
    return [
      () =>
        call(
          'initialize',
          { ...HELLO, agent: { ...HELLO.agent, ...agentOf(name) } },
          { result: manifestOf(CHANNELS) },
        ),
      () =>
        call('session.open', openingOf(CHANNELS, { embodiment: 'cart', seed: seedOf(name) }), {
          result: ready,
        }),
      ...Array.from({ length: frames }, (_, seq) => see(seq + 1)),
      () =>
        call(
          'action.submit',
          { action_id, type: 'go_to', params: {} },
          isRefused(name) ? { error: REFUSAL } : { result: admitted },
        ),
      ...['executing', 'completed'].map((state, step) => () => {
        const params = { action_id, state, status_seq: step + 2, ts_mono_ns: timeNs, progress: step };
        if (!isRefused(name)) say('world', { method: 'action.status', params });
      }),
      () => call('session.close', {}, { result: {} }),
    ];
  };
  const agents = names.map(stepsOf);
  if (isAtOnce) agents[0].forEach((_, step) => agents.forEach((steps) => steps[step]()));
  else for (const step of agents.flat()) step();
  const service = builtDataClient(scratchFolder());
  await service.create('agents', { file }, 1790000000000000000n);
  await service.append('agents', batch.take());
  await service.close('agents');
  await service.stop();
  return file;
}
