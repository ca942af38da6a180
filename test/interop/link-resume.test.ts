import { expect, onTestFinished, test } from 'vitest';
import { startCuttableProxy } from '../support/cuttable-proxy.ts';
import { auditLines, eventually, moveTo, openLink, problemOf, simForTest } from '../support/links.ts';
import { tapForTest } from '../support/taps.ts';

const SHORT_MOVE = moveTo([0.05, 0, 0.4]);
const LONG_MOVE = moveTo([0.45, 0, 0.4], { max_velocity_mps: 0.05 });

/** The watchdog is long, so that it is never the world that stops an action here. */
async function openThroughProxy(choices = {}, flags = ['--watchdog-ms', '20000']) {
  const sim = await simForTest(...flags);
  // awp-sim names its own port for a stream, which is not dialled through a proxy. A tap names the proxy's.
  const far = flags.includes('--stream-binding') ? (await tapForTest(sim.url)).tap : sim;
  const proxy = await startCuttableProxy(far.url);
  onTestFinished(() => proxy.stop());
  const watched = await openLink(proxy.url, { subscribe: [{ channel: 'proprio' }], ...choices });
  const inPhase = (phase) => eventually(() => expect(watched.link.status.phase).toBe(phase));
  const audited = (method) => auditLines(sim).filter(({ body }) => body.method === method);
  return { ...watched, sim, proxy, inPhase, audited };
}

test('a running action outlives a cut, and the stream is dialled again', async () => {
  const { link, proxy, frames, statuses, connections, audited } = await openThroughProxy({}, [
    ...['--stream-binding', 'ws', '--watchdog-ms', '20000'],
  ]);
  await eventually(() => expect(frames().at(-1)?.binding).toBe('stream'));
  const id = await link.submit(moveTo([0.3, 0, 0.4]));
  proxy.cut();
  expect(await link.ended(id)).toEqual({ state: 'completed' });

  await eventually(() => expect(frames().at(-1).connection).toBe(connections('stream').at(-1).connection));
  expect(connections('stream').filter(({ event }) => event === 'opened').length).toBeGreaterThan(1);
  expect(statuses.map(({ phase }) => phase).slice(-3)).toEqual(['open', 'resuming', 'open']);
  expect(audited('action.submit')).toHaveLength(1);
});

test('a submit whose answer was lost is settled by the replay, and not sent again', async () => {
  const { link, proxy, sent, audited } = await openThroughProxy();
  proxy.drop('toAgent');
  const admitted = link.submit(SHORT_MOVE);
  await eventually(() => expect(audited('action.submit')).toHaveLength(1));
  proxy.cut();
  expect(await link.ended(await admitted)).toEqual({ state: 'completed' });
  expect(sent('action.submit')).toHaveLength(1);
  expect(audited('action.submit')).toHaveLength(1);
});

test('a submit that never arrived is sent again unchanged, and runs once', async () => {
  const { link, proxy, sent, audited } = await openThroughProxy();
  proxy.drop('toWorld');
  const admitted = link.submit({ ...SHORT_MOVE, valid_for_ms: 20_000 });
  proxy.cut();
  expect(await link.ended(await admitted)).toEqual({ state: 'completed' });
  const [first, second] = sent('action.submit');
  expect(second.params).toEqual(first.params);
  expect(audited('action.submit')).toHaveLength(1);
});

test('a submit that never arrived is dropped if the lease lapsed meanwhile', async () => {
  const { link, proxy, freeze, events, audited } = await openThroughProxy();
  proxy.drop('toWorld');
  const admission = problemOf(link.submit(SHORT_MOVE));
  proxy.down();
  freeze();
  await eventually(() => expect(events('lease_lapsed')).toHaveLength(1));
  proxy.up();
  expect((await admission).title).toBe('The action was cancelled before it reached the world');
  expect(audited('action.submit')).toEqual([]);
});

test('while resuming, a submit is declined and a cancel waits to go first', async () => {
  const { link, proxy, sent, inPhase } = await openThroughProxy();
  const id = await link.submit(LONG_MOVE);
  proxy.down();
  await inPhase('resuming');
  expect((await problemOf(link.submit(SHORT_MOVE))).title).toBe('The connection is being restored');
  const cancelled = link.cancel(id);
  proxy.up();
  await cancelled;

  expect(await link.ended(id)).toEqual({ state: 'cancelled', reason: 'cancelled_by_agent' });
  const resumedOn = sent('session.resume').at(-1).connection;
  const methods = sent().flatMap(({ connection, method }) => (connection === resumedOn ? method : []));
  expect(methods.slice(0, 3)).toEqual(['initialize', 'session.resume', 'action.cancel']);
  expect(sent('action.submit')).toHaveLength(1);
});

test('a world that falls silent is left for a new connection', async () => {
  const { proxy, connections, sent, inPhase } = await openThroughProxy({}, ['--heartbeat-ms', '400']);
  proxy.drop('toAgent');
  await eventually(() => expect(connections('control')[2]?.reason).toContain('silent'));
  proxy.cut();
  await inPhase('open');
  expect(sent('session.resume')).not.toEqual([]);
});

test.for(['toWorld', 'toAgent'])('a tick lost on its way %s is counted once', async (direction) => {
  const { link, proxy, frames, sent, audited } = await openThroughProxy({ mode: 'lockstep' }, [
    ...['--mode', 'lockstep'],
  ]);
  await link.advance({ count: 1 });
  proxy.drop(direction);
  const advancing = link.advance({ count: 3 });
  await eventually(() => expect((direction === 'toAgent' ? audited : sent)('world.tick')).toHaveLength(2));
  proxy.cut();
  await advancing;
  expect(frames().at(-1).frame.tick).toBe(4);
  expect(audited('world.tick').map(({ body }) => body.params.expected_tick)).toEqual([0, 1, 2, 3]);
});

test('the session is lost once the reconnect window has passed', async () => {
  const flags = ['--reconnect-window-ms', '1000', '--watchdog-ms', '1000'];
  const { link, proxy, events } = await openThroughProxy({}, flags);
  const id = await link.submit(LONG_MOVE);
  proxy.down();
  const problem = await problemOf(link.ended(id));
  expect(problem).toMatchObject({ kind: 'session-lost', detail: expect.stringContaining('within') });
  expect(link.status).toMatchObject({ phase: 'failed', problem });
  expect(events('session_lost')).toMatchObject([{ problem }]);
});

test('the session is lost when the world has restarted', async () => {
  const { link, sim, proxy, events, inPhase } = await openThroughProxy();
  proxy.down();
  await sim.stop();
  await simForTest('--port', new URL(sim.url).port);
  proxy.up();
  await inPhase('failed');
  expect(link.status.problem).toMatchObject({ kind: 'session-lost', code: 'AWP_SESSION_UNKNOWN (2005)' });
  expect(events('session_lost')).toHaveLength(1);
});

test('closing while resuming does not wait for the world', async () => {
  const { link, proxy, events, inPhase } = await openThroughProxy();
  proxy.down();
  await inPhase('resuming');
  await link.close();
  expect(link.status.phase).toBe('closed');
  expect(events('session_lost')[0].problem.title).toBe('The world did not confirm the close');
});
