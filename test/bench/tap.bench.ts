import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { WebSocket } from 'ws';
import { SUBPROTOCOL } from '#shared/awp/methods.ts';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { inTurns, percentile, report } from './figures.ts';
import { script, test } from './fixtures.ts';
import { end } from './load/start-world.ts';
import { HELLO, openingOf, signalChannel } from './load/terms.js';

const TRIPS_PER_TURN = 1000;
const TARGET = {
  text: '≤ 1.3× or +1 ms',
  isMet: (ours, baseline) => ours <= Math.max(1.3 * baseline, baseline + 1),
};

test('round trips through the tap', async ({ loadWorld, later }) => {
  const channels = [signalChannel(100)];
  const world = await loadWorld(channels);
  const tap = await startStudio([
    'tap',
    world.url,
    '--port',
    '0',
    '--out',
    join(scratchFolder(), 'tap.mcap'),
  ]);
  const relay = spawn(process.execPath, [script('baselines/relay.js'), world.url]);
  later(() => Promise.all([tap.stop(), end(relay)]));

  /** Submissions and cancels in turn, since the tap does most for those. */
  async function agentAt(url) {
    const socket = new WebSocket(url, SUBPROTOCOL, { perMessageDeflate: false });
    await once(socket, 'open');
    later(() => socket.terminate());
    let id = 0;
    const call = async (method, params) => {
      const startMs = performance.now();
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params }));
      await once(socket, 'message');
      return performance.now() - startMs;
    };
    await call('initialize', HELLO);
    await call('session.open', openingOf(channels, { embodiment: 'cart' }));
    return async () => {
      const tripsMs = [];
      while (tripsMs.length < TRIPS_PER_TURN) {
        const action_id = `a-${id}`;
        tripsMs.push(await call('action.submit', { action_id, type: 'go_to', params: { x_m: id } }));
        tripsMs.push(await call('action.cancel', { action_id }));
      }
      return tripsMs;
    };
  }

  const { bare, tapped } = await inTurns(10, {
    bare: await agentAt(String((await once(relay.stdout, 'data'))[0]).trim()),
    tapped: await agentAt(tap.url),
  });
  for (const share of [0.5, 0.99]) {
    const [ours, baseline] = [tapped, bare].map((turns) => percentile(turns.flat(), share));
    report(`Round trip through the tap, p${100 * share}`, 'ms', ours, {
      baseline,
      against: 'bare relay',
      target: TARGET,
    });
  }
});
