import { expect } from 'vitest';
import { checkedFold } from '#test/support/folds.ts';
import { smallManifest, smallReady } from './small-world.ts';

const MS = 1e6;

const channel = (id, modality, schema, more = {}) => ({
  id,
  modality,
  schema,
  rate_hz: 10,
  loss_class: 'latest-wins',
  ...more,
});
const OBSERVED = [
  channel('joints', 'proprio/json', { fields: ['q_rad'] }, { loss_class: 'reliable', keyframe_interval: 3 }),
  channel('state', 'text/event+json', { type: 'object', properties: { phase: { enum: ['idle'] } } }),
  channel('photo', 'image/jpeg', {}),
  channel('depth', 'image/raw', { format: 'depth32f', width: 2, height: 2 }),
  channel('lidar', 'pointcloud/xyz32', {}),
  channel('sound', 'audio/pcm', { rate_hz: 8000, sample_format: 's16le' }),
];
const COMMANDED = [channel('servo', 'servo/json', {})];
const NAMES = [...OBSERVED, ...COMMANDED].map(({ id }) => id);

export function richManifest(policy = {}) {
  const small = smallManifest();
  return {
    ...small,
    time_models: ['streaming', 'lockstep'],
    tick_policy: 'on_tick',
    tick_authority: 'any_session',
    capabilities: { command_channels: true },
    observation_channels: structuredClone(OBSERVED),
    command_channels: COMMANDED,
    safety_policy: { ...small.safety_policy, ...policy },
  };
}

export const refusal = (code, message, retryable = false) => ({
  error: { code, message, data: { retryable } },
});
export const wave = (action_id, more = {}) => ({ action_id, type: 'wave', params: {}, ...more });

/**
 * A faultless agent and world talking into a bare fold, so that a test can add one fault. Whatever makes a
 * record returns its time, which is also the reading of both sides' clocks.
 */
export function conversation({ fromNs = 0, log = undefined } = {}) {
  const fold = checkedFold(fromNs);
  const seqs = {};
  let requestId = 0;
  let mode;

  const grants = (names = NAMES) =>
    names.map((name) => ({
      channel: name,
      channel_id: NAMES.indexOf(name) + 1,
      rate_hz: mode === 'lockstep' ? null : 10,
    }));
  const ready = (more) =>
    smallReady({
      granted: { ...smallReady().granted, channels: grants() },
      frame_tree: { frames: [{ id: 'world', parent: null }] },
      ...more,
    });

  const talk = {
    fold,
    grants,
    timeNs: 0,
    connection: 1,
    statusSeq: 0,
    add(entry) {
      const timeNs = ++talk.timeNs;
      fold.apply({ connection: talk.connection, timeNs, ...(log && { line: timeNs }), ...entry });
      return timeNs;
    },
    wait: (ms) => (talk.timeNs += ms * MS),
    studio: (event) => talk.add({ kind: 'studio', author: 'studio', ...event }),
    socket: (connection, carries, event, more = {}) =>
      talk.add({
        kind: 'connection',
        author: 'studio',
        connection,
        carries,
        event,
        url: 'ws://127.0.0.1',
        ...more,
      }),
    say: (author, message, more = {}) =>
      talk.add({ kind: 'message', author, text: JSON.stringify({ jsonrpc: '2.0', ...message }), ...more }),
    ask: (method, params = {}, more = {}) => talk.say('agent', { id: ++requestId, method, params }, more),
    /** Answers the latest request with `{ result }` or `{ error }`. */
    answer: (reply, more = {}) => talk.say('world', { id: requestId, ...reply }, more),
    call: (method, params, reply) => ({ askedNs: talk.ask(method, params), answeredNs: talk.answer(reply) }),

    initialize: (manifest = richManifest()) =>
      talk.call(
        'initialize',
        {
          protocol_versions: ['0.1'],
          agent: { name: 'a', version: '1', vendor: 't' },
          consumes_modalities: ['proprio/json'],
        },
        { result: manifest },
      ).answeredNs,
    open({ manifest = undefined, request = { mode: 'streaming', embodiment: 'arm_01' }, ...more } = {}) {
      mode = request.mode;
      talk.initialize(manifest);
      return talk.call('session.open', request, { result: ready(more) }).answeredNs;
    },
    /** Loses the connection and resumes on the next. */
    resume(last_status_seq = talk.statusSeq, replay_to_status_seq = talk.statusSeq) {
      if (!log) talk.socket(talk.connection, 'control', 'closed');
      talk.connection++;
      talk.initialize();
      return talk.call(
        'session.resume',
        { session_token: 'token', last_status_seq },
        { result: ready({ replay_to_status_seq }) },
      );
    },
    ping(side = 'agent', pong = {}) {
      const [id, origin_ns] = [`p${talk.timeNs}`, talk.timeNs];
      const askedNs = talk.say(side, { id, method: 'ping', params: { origin_ns } });
      const result = { origin_ns, receive_ns: origin_ns, transmit_ns: origin_ns, ...pong };
      return { askedNs, answeredNs: talk.say(side === 'agent' ? 'world' : 'agent', { id, result }) };
    },

    notify: (method, params) =>
      talk.say('world', {
        method,
        params: { status_seq: params.status_seq ?? ++talk.statusSeq, ts_mono_ns: talk.timeNs, ...params },
      }),
    status: (action_id, state, more = {}) => talk.notify('action.status', { action_id, state, ...more }),
    event: (more = {}) => talk.notify('world.event', { event: 'collision', ...more }),
    admission: (action_id, more = {}) => ({
      result: {
        action_id,
        state: 'accepted',
        status_seq: more.status_seq ?? ++talk.statusSeq,
        received_ts_mono_ns: talk.timeNs,
        ts_mono_ns: talk.timeNs,
        ...more,
      },
    }),
    submit: (id, content = {}, result = {}) =>
      talk.call('action.submit', wave(id, content), talk.admission(id, result)),
    start(id) {
      talk.submit(id);
      return talk.status(id, 'executing');
    },

    frame(name = 'joints', { payload = { q_rad: [0] }, record = {}, ...header } = {}) {
      const author = name === 'servo' ? 'agent' : 'world';
      const seq = (seqs[name] = header.seq ?? (seqs[name] ?? 0) + 1);
      const frame = {
        channel_id: NAMES.indexOf(name) + 1,
        ts_mono_ns: talk.timeNs,
        ts_send_ns: author === 'world' && mode !== 'lockstep' ? talk.timeNs : undefined,
        flags: 1,
        ...header,
        seq,
        payload: payload instanceof Uint8Array ? payload : Buffer.from(JSON.stringify(payload)),
      };
      return talk.add({ kind: 'frame', author, binding: 'inline', frame, ...record });
    },

    findings: () => fold.findings.groupsAt(Infinity),
    /** Expects one finding in all, on the record at `timeNs`. `what` is its id, its side and a part of its title. */
    expectOnly(what, timeNs) {
      const [, rule, side, words] = /^(\S+) (\S+): (.*)$/.exec(what);
      expect(talk.findings()).toMatchObject([
        { rule, side, title: expect.stringContaining(words), timeNs, count: 1 },
      ]);
    },
    expectNone: () => expect(talk.findings()).toEqual([]),
  };
  if (log) talk.studio({ event: 'log_header', format: log });
  return talk;
}

/** A conversation whose session is open. */
export function openConversation({ fromNs = 0, log = undefined, ...opening } = {}) {
  const talk = conversation({ fromNs, log });
  talk.open(opening);
  return talk;
}
