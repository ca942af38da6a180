// The world shares this thread, so a stall shows as a gap in what it receives. Each input here would take many
// seconds if it were read whole, against the two that the watchdog allows.
import { expect, onTestFinished, test } from 'vitest';
import { Redactor } from '#main/sources/redactor.ts';
import { Link } from '#main/awp/link/link.ts';
import { BatchBuilder } from '#main/recording/batch.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { COSTLY_SCHEMAS, keyed } from '#test/support/costly-schemas.ts';
import { drivenManifest } from '#test/support/driven-world.ts';
import { watchedLink } from '#test/support/links.ts';
import { DEADMAN, input, operatorOf } from '#test/support/operators.ts';
import { smallManifest, smallReady, startSmallWorld } from '#test/support/small-world.ts';

const WATCHDOG_MS = 2000;
const FORWARD = input({ left_y: -1 }, [DEADMAN]);
const nowNs = () => Math.round(performance.now() * 1e6);
const notice = (method, params) => Buffer.from(`{"jsonrpc":"2.0","method":"${method}","params":${params}}`);

/** A world that is being driven in real time, by a link that redacts and encodes as the recorder does. */
async function drive(shape = {}) {
  const manifest = drivenManifest(shape);
  const [pingsMs, notices, payloadBytes] = [[], [], []];
  let [seq, status_seq] = [0, 0];
  const channels = ['joints', 'command'].map((channel, at) => ({
    channel,
    rate_hz: 100,
    channel_id: at + 1,
  }));
  const stamped = (action_id, state) => ({ action_id, state, status_seq: ++status_seq, ts_mono_ns: nowNs() });
  const world = await startSmallWorld({
    initialize: () => manifest,
    ping: ({ origin_ns }) => (
      pingsMs.push(performance.now()),
      { origin_ns, receive_ns: nowNs(), transmit_ns: nowNs() }
    ),
    'session.open': () => smallReady({ granted: { channels, action_types: ['servo'], envelopes: [] } }),
    'action.submit': ({ action_id }) => ({ ...stamped(action_id, 'executing'), received_ts_mono_ns: 0 }),
    'action.cancel': ({ action_id }) => stamped(action_id, 'cancelled'),
  });
  const redactor = new Redactor();
  const record = (entry) => {
    new BatchBuilder().add(0, redactor.redact(entry));
    if (entry.event === 'notice') notices.push(entry.problem);
    if (entry.frame?.payload.length > 1000) payloadBytes.push(entry.frame.payload.length);
  };
  const link = new Link({ address: { url: world.url }, record });
  await link.connect();
  await link.open({ mode: 'streaming', embodiments: ['arm_01'], subscribe: [{ channel: 'joints' }] });

  const sendText = (bytes) => world.controls[0].socket.send(bytes, { binary: false });
  const sendFrame = (base64) =>
    sendText(
      notice(
        'obs.frame',
        `{"channel_id":1,"seq":${++seq},"ts_mono_ns":${nowNs()},"flags":1,"payload_b64":"${base64}"}`,
      ),
    );
  const timer = setInterval(() => (link.renewLease(), sendFrame(btoa('{"q_rad":[0]}'))), 20);
  onTestFinished(() => (clearInterval(timer), link.close()));
  const operator = operatorOf({ link, entries: [] }, 'arm_01', 'servo');
  const setpoints = () => world.received.filter(({ method }) => method === 'cmd.frame').length;
  return {
    sendText,
    sendFrame,
    setpoints,
    notices,
    payloadBytes,
    /** Drives until `isDone`, and then for five setpoints more. */
    async driveUntil(isDone = () => true) {
      await operator.holdUntil(FORWARD, () => expect(isDone()).toBe(true));
      const before = setpoints();
      await operator.holdUntil(FORWARD, () => expect(setpoints()).toBeGreaterThan(before + 5));
    },
    longestSilenceMs: () =>
      Math.max(...[...pingsMs, performance.now()].slice(1).map((ms, at) => ms - pingsMs[at])),
  };
}

test('pings and setpoints go on through messages and frames at and past the limits', async () => {
  const event = (detail) =>
    notice('world.event', `{"event":"x-a.b","status_seq":0,"ts_mono_ns":0,"detail":${detail}}`);
  const largestFrame = Buffer.alloc(LIMITS.frameBytes, 0xff).toString('base64');
  const refused = [
    event(`[${'{},'.repeat(10e6)}{}]`),
    event(`[${'{},'.repeat(2e6)}{}]`),
    event('['.repeat(4e6) + ']'.repeat(4e6)),
  ];
  const taken = [
    event(`{"far":1e30,"text":"${'\\n'.repeat(4e6)}"}`),
    event(JSON.stringify(keyed(20_000, (at) => ({ session_token: `st_${at}_of_a_flood` })))),
    notice('session.telemetry', JSON.stringify({ window_ms: 1, channels: keyed(50_000, () => 0) })),
  ];
  const bench = await drive();
  await bench.driveUntil();
  for (const [at, message] of refused.entries()) {
    bench.sendText(message);
    await bench.driveUntil(() => bench.notices.length > at);
  }
  expect(bench.notices.map(({ title }) => title)).toEqual(
    refused.map(() => 'The world’s message is past the studio’s limits'),
  );
  for (const message of taken) {
    bench.sendText(message);
    await bench.driveUntil();
  }
  bench.sendFrame(largestFrame);
  await bench.driveUntil(() => bench.payloadBytes.includes(LIMITS.frameBytes));
  expect(bench.notices.at(-1).violations.length).toBeLessThanOrEqual(LIMITS.listedViolations);
  expect(bench.longestSilenceMs()).toBeLessThan(WATCHDOG_MS);
});

test('they go on while another world’s schemas are compiled and used, and past a costly command schema', async () => {
  const [fanOut] = COSTLY_SCHEMAS['a fan-out of anyOf'];
  const bench = await drive({
    schema: { ...fanOut, type: 'object', properties: { v_mps: { type: 'number' } } },
  });
  const ordinary = [{ properties: keyed(30, () => ({ type: 'number', minimum: 0 })) }, {}];
  const cases = [...Object.values(COSTLY_SCHEMAS), ...Array(100).fill(ordinary)];
  const manifest = smallManifest();
  const [wave] = manifest.action_schemas;
  manifest.action_schemas.push(
    ...cases.map(([params_schema], at) => ({ ...wave, type: `t${at}`, params_schema })),
  );
  let setpointsAtManifest;
  const other = await startSmallWorld({
    initialize: () => ((setpointsAtManifest = bench.setpoints()), manifest),
  });
  const { link } = watchedLink(other.url);

  await bench.driveUntil();
  let setpointsAtVerdict;
  const connecting = link.connect().finally(() => (setpointsAtVerdict = bench.setpoints()));
  await bench.driveUntil(() => setpointsAtVerdict !== undefined);
  await connecting;
  expect(setpointsAtVerdict).toBeGreaterThan(setpointsAtManifest + 3);
  for (const [at, [, params]] of Object.values(COSTLY_SCHEMAS).entries()) {
    expect(link.checkParams(`t${at}`, params)).toEqual([]);
    await new Promise(setImmediate);
  }
  await bench.driveUntil();
  expect(link.checkParams(`t${cases.length - 1}`, { k0: -1 })).toEqual([
    { path: '/k0', message: 'must be >= 0' },
  ]);
  expect(bench.longestSilenceMs()).toBeLessThan(WATCHDOG_MS);
});
