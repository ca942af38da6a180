import { expect, onTestFinished, test } from 'vitest';
import { Link } from '#main/awp/link/link.ts';
import { encodeFrame } from '#shared/awp/frames.ts';
import { eventually, openLink, problemOf, watchedLink } from '../support/links.ts';
import { smallManifest, startSmallWorld } from '../support/small-world.ts';
import { startTappableWorld } from '../support/taps.ts';

const CHOICES = { mode: 'streaming', embodiments: ['arm_01'], subscribe: [{ channel: 'joints' }] };
const INVALID_WAVE = { type: 'wave', params: { times: 'many' } };

test.for([
  ['one fault', () => ({ ...smallManifest(), time_models: 'streaming' })],
  ['nothing readable', () => [null]],
])('probe mode opens a session on a manifest with %s, and must then stay on', async ([, initialize]) => {
  const world = await startSmallWorld({ initialize });
  const { link, events } = watchedLink(world.url);
  link.setProbe(true);
  await link.connect();
  await link.open(CHOICES);
  await link.submit({ type: 'wave', params: {} });
  expect(link.status.probe.manifestViolations).not.toEqual([]);
  expect(events('notice')).toMatchObject([{ problem: { kind: 'invalid-manifest' } }]);
  expect(() => link.setProbe(false)).toThrow('Only probe mode');
});

test('invalid params and raw text leave only while probe mode is on', async () => {
  const world = await startSmallWorld();
  const { link, events } = await openLink(world.url);
  const expectConformant = async () => {
    expect(link.status.probe).toBeUndefined();
    expect((await problemOf(link.submit(INVALID_WAVE))).kind).toBe('invalid-input');
    expect(() => link.sendRaw('{}')).toThrow('probe mode');
  };
  await expectConformant();
  link.setProbe(true);
  link.sendRaw('{"jsonrpc":"2.0","id":"mine","method":"ping","params":{"origin_ns":-1}}');
  await link.submit(INVALID_WAVE);
  link.setProbe(false);
  await expectConformant();

  expect(
    world.received.filter(({ id, method }) => id === 'mine' || method === 'action.submit'),
  ).toMatchObject([{ params: { origin_ns: -1 } }, { params: INVALID_WAVE }]);
  expect(events('intervention').map(({ action }) => action)).toEqual(['probe', 'send_raw', 'probe']);
  expect(events('notice')).toEqual([]);
});

test('an action that was submitted raw is cancelled when the lease lapses', async () => {
  const world = await startSmallWorld();
  const { link, freeze } = await openLink(world.url);
  link.setProbe(true);
  link.sendRaw('{"jsonrpc":"2.0","id":"r","method":"action.submit","params":{"action_id":"raw"}}');
  freeze();
  await eventually(() =>
    expect(world.received.find(({ method }) => method === 'action.cancel').params).toEqual({
      action_id: 'raw',
    }),
  );
});

test('a session that was opened raw is closed again', async () => {
  const world = await startSmallWorld();
  const link = new Link({ address: { url: world.url }, record: () => undefined, probe: true });
  onTestFinished(() => link.close());
  await link.connect();
  link.sendRaw('{"jsonrpc":"2.0","id":"r","method":"session.open","params":{}}');
  await eventually(() => expect(world.received.map(({ method }) => method)).toContain('session.close'));
});

test('probe mode carries on past out-of-range integers, until it is switched off', async () => {
  const stamps = { received_ts_mono_ns: 2 ** 60, ts_mono_ns: 2 ** 60 };
  const world = await startTappableWorld({
    'action.submit': ({ action_id }) => ({ action_id, state: 'accepted', status_seq: 1, ...stamps }),
  });
  const { link, events, frames } = await openLink(world.url, CHOICES);
  link.setProbe(true);
  await link.submit({ type: 'wave', params: {} });
  await eventually(() => expect(world.streams).toHaveLength(1));
  for (const [seq, ts_mono_ns] of [
    [1, 2 ** 60],
    [2, 0],
  ])
    world.streams[0].socket.send(
      encodeFrame({ channel_id: 1, seq, ts_mono_ns, flags: 1, payload: new Uint8Array() }),
    );
  await eventually(() => expect(frames()).toMatchObject([{ frame: { seq: 2 } }]));
  expect(link.status.phase).toBe('open');
  expect(events('notice')).toMatchObject([{ problem: { code: 'AWP_INTEGER_RANGE (2006)' } }]);

  link.setProbe(false);
  world.notify('session.telemetry', { window_ms: 2 ** 53 });
  await eventually(() => expect(world.controls[0].closed).toEqual([1002, 'AWP_INTEGER_RANGE']));
});
