import { expect, it, onTestFinished } from 'vitest';
import { Link } from '#main/awp/link/link.ts';
import { Teleop } from '#main/control/teleop/teleop.ts';
import { Redactor } from '#main/sources/redactor.ts';
import { redactionTag } from '#main/system/secrets.ts';
import { SCREEN_ACTIONS } from '#shared/screen/profile.ts';
import { eventually } from '#test/support/links.ts';
import { ManualClock } from '#test/support/manual-clock.ts';
import { smallManifest, smallReady, startSmallWorld } from '#test/support/small-world.ts';

const CHANNELS = { screenshot: 'image/jpeg', dom: 'text/event+json' };
const CLICK = { type: 'pointer_click', params: { x_px: 1, y_px: 2 } };
const typed = (text) => ({ type: 'key_input', params: { text } });

/** An armed screen on real sockets and a manual clock, whose world ends an action only when told to. */
async function armedScreen() {
  const [clock, operator, redactor] = [new ManualClock(), {}, new Redactor()];
  const [heard, recorded, ids] = [[], [], Object.keys(CHANNELS)];
  let seq = 0;
  let statusSeq = 0;
  const stamped = () => ({ status_seq: ++statusSeq, ts_mono_ns: clock.nowNs() });
  const world = await startSmallWorld({
    initialize: () => ({
      ...smallManifest(),
      embodiments: [{ id: 'page', kind: 'screen', action_types: SCREEN_ACTIONS, channels: ids }],
      observation_channels: ids.map((id) => ({
        id,
        modality: CHANNELS[id],
        rate_hz: 5,
        loss_class: 'latest-wins',
        schema: {},
      })),
      action_schemas: SCREEN_ACTIONS.map((type) => ({
        type,
        params_schema: { type: 'object' },
        duration: 'extended',
        preemption: 'replace',
      })),
    }),
    ping: ({ origin_ns }) => ({ origin_ns, receive_ns: origin_ns, transmit_ns: origin_ns }),
    'session.open': () =>
      smallReady({
        granted: {
          channels: ids.map((channel, at) => ({ channel, rate_hz: 5, channel_id: at + 1 })),
          action_types: SCREEN_ACTIONS,
          envelopes: [],
        },
      }),
    'action.submit': (submit) => {
      heard.push(submit);
      return { action_id: submit.action_id, state: bench.admitsAs, received_ts_mono_ns: 0, ...stamped() };
    },
    'action.cancel': ({ action_id }) => {
      heard.push({ type: 'cancel' });
      return { action_id, state: 'cancelled', status_seq: ++statusSeq };
    },
  });
  const record = (entry) => recorded.push(redactor.redact(entry));
  const link = new Link({ address: { url: world.url }, record, clock });
  const teleop = new Teleop({ record, clock });
  onTestFinished(() => (teleop.close(), link.close()));

  /** A ping from the world and its answer: each side has then read all that the other had sent. */
  const flush = () =>
    new Promise((resolve) => {
      const [{ socket }, id] = [world.controls.at(-1), `flush-${++seq}`];
      const listen = (text) => JSON.parse(text).id === id && resolve(socket.off('message', listen));
      socket.on('message', listen);
      world.send({ id, method: 'ping', params: { origin_ns: 0 } });
    });
  const bench = {
    world,
    teleop,
    clock,
    heard,
    recorded,
    admitsAs: 'executing',
    types: async () => (await flush(), await flush(), heard.map(({ type }) => type)),
    send: (input, from = operator) => teleop.screenInput({ shownNs: clock.nowNs(), ...input }, from),
    async show(tree = { tag: 'input', focused: true }) {
      const payload_b64 = Buffer.from(JSON.stringify(tree)).toString('base64');
      for (const channel_id of [1, 2])
        world.notify('obs.frame', {
          channel_id,
          seq: ++seq,
          ts_mono_ns: clock.nowNs(),
          flags: 1,
          payload_b64,
        });
      await flush();
    },
    async end(change = { state: 'completed' }) {
      await bench.types();
      world.notify('action.status', { action_id: heard.at(-1).action_id, ...change, ...stamped() });
      await flush();
    },
  };
  await link.connect();
  await link.open({
    mode: 'streaming',
    embodiments: ['page'],
    subscribe: ids.map((channel) => ({ channel })),
  });
  await eventually(() => expect(link.controls().ageMs(0)).toBe(0));
  link.renewLease();
  await bench.show();
  teleop.armScreen(link.controls(), 'page', operator);
  return bench;
}

it('sends one input at a time, each citing the picture that it was made on', async () => {
  const { send, types, end, heard, clock, show } = await armedScreen();
  await clock.advance(100);
  await show();
  send({ ...CLICK, shownNs: 0 });
  for (const text of 'hi') send(typed(text));
  expect(await types()).toEqual(['pointer_click']);
  await end();
  await types();
  expect(heard).toMatchObject([{ basis_ts_mono_ns: 0 }, { ...typed('hi'), basis_ts_mono_ns: 100e6 }]);
});

it('takes no input on a stale picture, nor from another window', async () => {
  const { send, types, clock, show, teleop } = await armedScreen();
  await clock.advance(401);
  await show();
  send({ ...CLICK, shownNs: 0 });
  send(CLICK, {});
  expect(await types()).toEqual([]);
  expect(teleop.status.problem.title).toContain('stale');
});

it('drops what waited behind an input that failed', async () => {
  const { send, types, end, teleop } = await armedScreen();
  send(CLICK);
  send(typed('rm'));
  await end({ state: 'failed', reason: 'world_error' });
  expect(await types()).toEqual(['pointer_click']);
  expect(teleop.status).toMatchObject({ phase: 'armed', problem: { code: 'world_error' } });
});

it.each([
  ['window-lost', ({ clock }) => clock.advance(1001)],
  ['focus-lost', ({ teleop }) => teleop.disarm('focus-lost')],
  [
    'e-stop',
    ({ world }) => world.notify('world.event', { event: 'e_stop_engaged', status_seq: 2, ts_mono_ns: 0 }),
  ],
])('stops for %s: it cancels, and sends nothing more', async (cause, provoke) => {
  const bench = await armedScreen();
  bench.send(CLICK);
  bench.send(typed('late'));
  await bench.types();
  await provoke(bench);
  await bench.types();
  bench.send(CLICK);
  expect(await bench.types()).toEqual(['pointer_click', 'cancel']);
  expect(bench.teleop.status).toMatchObject({ phase: 'disarmed', cause });
});

it.each([
  ['view-left', ['navigate']],
  ['operator', ['navigate', 'cancel']],
])('at %s, a request for approval becomes %j', async (cause, expected) => {
  const bench = await armedScreen();
  bench.admitsAs = 'pending_approval';
  bench.send({ type: 'navigate', params: { url: 'https://example.org/' } });
  await bench.types();
  bench.teleop.disarm(cause);
  expect(await bench.types()).toEqual(expected);
});

it('holds keys until the tree shows where a click put the focus, and sends none to a password field', async () => {
  const { send, types, end, clock, show, teleop } = await armedScreen();
  await clock.advance(10);
  send(CLICK);
  send(typed('h'));
  await end();
  await show({ tag: 'input', attributes: { type: 'password' }, focused: true });
  await clock.advance(20);
  expect(await types()).toEqual(['pointer_click']);
  expect(teleop.status.problem.title).toContain('password field');
});

it.each(['73915', 'pä"ss\\wörd 7'])(
  'keeps the secret %s out of the records, also where the world echoes it',
  async (secret) => {
    const { send, end, show, heard, recorded } = await armedScreen();
    send({ ...typed(secret), isSecret: true });
    await end({ state: 'completed', detail: `Typed ${secret}.` });
    await show({ tag: 'input', value: secret, href: `/?q=${encodeURIComponent(secret)}`, width: 73915 });
    expect(heard).toMatchObject([typed(secret)]);

    const tag = expect.stringMatching(/^\[redacted:sha256:\w+\]$/);
    const sent = (method) =>
      recorded.map(({ text = '{}' }) => JSON.parse(text)).findLast((each) => each.method === method);
    const { text } = sent('action.submit').params.params;
    expect(text).toEqual(tag);
    expect(text).not.toBe(redactionTag(secret));
    expect(sent('action.status').params.detail).toBe(`Typed ${text}.`);
    const echo = JSON.parse(Buffer.from(recorded.findLast(({ frame }) => frame).frame.payload));
    expect(echo).toEqual({ tag: 'input', value: text, href: `/?q=${text}`, width: 73915 });
    // As an approver's, which saw no keyboard.
    expect(new Redactor().scrub([{ path: '/text', text: JSON.stringify(secret) }])[0].text).toBe(`"${text}"`);
  },
);
