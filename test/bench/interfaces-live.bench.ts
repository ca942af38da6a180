// Acting, shadow runs and spans, each against a bare socket.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { CLI, ROOT } from '../support/environment.ts';
import { readMcap } from '../support/mcap.ts';
import { bridgeEntry, connectHost } from '../support/mcp-host.ts';
import { scratchFolder, startServer, startStudio } from '../support/processes.ts';
import { jsonSpan, postSpans, startTapWithOtlp } from '../support/thinking-agent.ts';
import { connectPeer } from '../support/wire-peer.ts';
import { script } from './fixtures.ts';
import { measured } from './measured.ts';
import { atTwoSizes, builtApi, timed } from './two-sizes.ts';

const [ACTIONS, TICKS, SPANS] = [50, 300, 500];
const SPANS_PER_REQUEST = 100;

const newPath = (name) => join(scratchFolder(), name);
/** Each takes a tick or two. */
const movesOf = (count) => Array.from({ length: count }, (_, at) => ({ height_m: at % 2 ? 0 : 0.01 }));

let lift;
test.beforeAll(async () => {
  lift = await startServer(
    process.execPath,
    [join(ROOT, 'examples/lift-world/world.js'), '0', 'lockstep'],
    {},
  );
});
test.afterAll(() => lift.stop());

/** Times `use` in a session on a bare `ws` connection. */
async function inBareSession(url, use) {
  const peer = await connectPeer(url);
  const opening = { mode: 'lockstep', embodiment: 'lift', subscribe: [{ channel: 'state' }] };
  const ready = (await peer.call('session.open', opening)).result;
  let now = ready.tick;
  const tick = async () => void (now = (await peer.call('world.tick', { expected_tick: now })).result.tick);
  const tookMs = await timed(() => use({ ...peer, tick, sessionId: ready.session_id }));
  await peer.call('session.close');
  peer.close();
  return tookMs;
}

test('interfaces: actions in lockstep', async () => {
  const { connect } = await builtApi();
  const works = {
    async '`run`, with its start'(moves) {
      const file = newPath('script.json');
      const steps = moves.map((params) => ({ submit: { type: 'move_to', params } }));
      writeFileSync(file, JSON.stringify({ version: 2, embodiment: 'lift', steps }));
      return (await measured(process.execPath, [CLI, 'run', lift.url, '--script', file])).tookMs;
    },
    async 'API `act`'(moves) {
      const agent = await connect(lift.url);
      return timed(async () => {
        for (const params of moves)
          if ((await agent.act('move_to', params)).state !== 'completed') throw new Error('It failed');
      }).finally(() => agent.close());
    },
    async 'MCP `act` and `tick`'(moves) {
      const { call, client } = await connectHost('old', bridgeEntry(['--world', lift.url]));
      await call('open_session');
      return timed(async () => {
        for (const params of moves) {
          const { action_id } = await call('act', { type: 'move_to', params });
          const { actions } = await call('tick', { until_action: action_id });
          if (actions[0].state !== 'completed') throw new Error('It failed');
        }
      }).finally(() => call('close_session').finally(() => client.close()));
    },
  };
  const bare = (moves) =>
    inBareSession(lift.url, async ({ call, tick, notices }) => {
      for (const [at, params] of moves.entries()) {
        const action_id = `a${at}`;
        await call('action.submit', { action_id, type: 'move_to', params });
        const hasEnded = (status) => status?.action_id === action_id && status.state === 'completed';
        while (!hasEnded(notices('action.status').at(-1))) await tick();
      }
    });
  const inputs = [movesOf(ACTIONS), movesOf(10 * ACTIONS)];
  await atTwoSizes(works, { inputs, what: `${ACTIONS} actions`, bare, against: 'a bare `ws` agent' });
});

test('interfaces: a shadow run of a recording', async () => {
  const { connect } = await builtApi();
  const inputs = [];
  for (const ticks of [TICKS, 10 * TICKS]) {
    const file = newPath('driver.mcap');
    const driver = await connect(lift.url, { record: file });
    for (let at = 0; at < ticks; at++) await driver.tick();
    await driver.close();
    inputs.push({ file, ticks });
  }
  const tickThrough = (url, ticks) =>
    inBareSession(url, async ({ tick, notices }) => {
      for (let at = 0; at < ticks; at++) await tick();
      expect(notices('obs.frame').length).toBeGreaterThanOrEqual(ticks);
    });
  async function shadowed({ file, ticks }) {
    const shadow = await startStudio(['shadow', file, '--port', '0', '--out', newPath('shadow.mcap')]);
    return tickThrough(shadow.url, ticks).finally(shadow.stop);
  }
  const bare = ({ ticks }) => tickThrough(lift.url, ticks);
  await atTwoSizes(
    { '`shadow`': shadowed },
    { inputs, what: `${TICKS} ticks`, bare, against: 'the live world, unrecorded' },
  );
});

test('interfaces: spans into a tap', async () => {
  async function send(url, count, sessionId) {
    const attributes = {
      'awp.session.id': sessionId,
      'gen_ai.operation.name': 'chat',
      prompt: 'Lift it. '.repeat(100),
    };
    for (let sent = 0; sent < count; sent += SPANS_PER_REQUEST) {
      const spans = Array.from({ length: SPANS_PER_REQUEST }, () => jsonSpan('chat', attributes));
      expect((await postSpans(url, spans)).status).toBe(200);
    }
  }
  async function tapped(count) {
    const tap = await startTapWithOtlp(lift.url);
    const tookMs = await inBareSession(tap.url, ({ sessionId }) =>
      send(tap.otlpUrl, count, sessionId),
    ).finally(tap.stop);
    expect((await readMcap(tap.file)).messages.filter(({ topic }) => topic === 'reasoning')).toHaveLength(
      count,
    );
    return tookMs;
  }
  async function bare(count) {
    const server = await startServer(
      process.execPath,
      [script('baselines/receive-spans.js'), newPath('spans')],
      {},
    );
    return timed(() => send(server.url, count, 'none')).finally(server.stop);
  }
  await atTwoSizes(
    { 'OTLP into `tap`': tapped },
    { inputs: [SPANS, 10 * SPANS], what: `${SPANS} spans of 1 kB`, bare, against: 'a bare HTTP server' },
  );
});
