import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { WebSocket } from 'ws';
import { SUBPROTOCOL } from '#shared/awp/methods.ts';
import { scratchFolder, spawnStudio, startStudio } from '../support/processes.ts';
import { atMost, report } from './figures.ts';
import { test } from './fixtures.ts';
import { end } from './load/start-world.ts';
import { HELLO, openingOf, signalChannel } from './load/terms.js';

const channels = [signalChannel(100)];
const TRAJECTORY = { points: Array.from({ length: 1000 }, (_, step) => [step / 100, step / 50, 0.5]) };
const AT_ONCE = 20;

/** The most that a process has had in memory so far, in MB. */
const peakOf = (pid) =>
  Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1000;

async function agentOn(url) {
  const socket = new WebSocket(url, SUBPROTOCOL);
  await once(socket, 'open');
  const waiting = new Map();
  let id = 0;
  socket.on('message', (text) => {
    const reply = JSON.parse(text);
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  });
  const call = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++id, resolve);
      socket.send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    });
  await call('initialize', HELLO);
  await call('session.open', openingOf(channels, { embodiment: 'cart' }));
  return {
    async act(action_id, params) {
      await call('action.submit', { action_id, type: 'go_to', params });
      await call('action.cancel', { action_id });
    },
    async leave() {
      await call('session.close');
      socket.close();
      await once(socket, 'close');
    },
  };
}

const acting = (params) => async (url, count) => {
  const agent = await agentOn(url);
  let next = 0;
  const work = async () => {
    while (next < count) await agent.act(`a${next++}`, params);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  await agent.leave();
};

/** The load world breaks rules in each session, so the findings grow with them. */
async function visiting(url, count) {
  for (let visit = 0; visit < count; visit++) {
    const agent = await agentOn(url);
    await agent.act('a', {});
    await agent.leave();
  }
}

const LOADS = [
  { what: 'actions', count: 100_000, load: acting({ x_m: 1 }) },
  { what: 'trajectories of 1,000 points', count: 3000, load: acting(TRAJECTORY) },
  { what: 'sessions', count: 1000, load: visiting },
];

for (const { what, count, load } of LOADS) {
  test(`memory after many ${what}`, async ({ loadWorld }) => {
    async function peaksFor(total) {
      const [world, folder] = [await loadWorld(channels), scratchFolder()];
      const file = join(folder, 'tap.mcap');
      const tap = await startStudio(['tap', world.url, '--port', '0', '--out', file]);
      await load(tap.url, total);
      await setTimeout(1000);
      const live = peakOf(tap.child.pid);
      await end(tap.child, 'SIGINT');
      expect(tap.child.exitCode).toBe(0);

      const { child } = spawnStudio([
        'export',
        file,
        '--format',
        'trace',
        '--out',
        join(folder, 'trace.jsonl'),
      ]);
      let read = 0;
      for (; child.exitCode === null; await setTimeout(20)) read = Math.max(read, peakOf(child.pid));
      expect(child.exitCode).toBe(0);
      rmSync(folder, { recursive: true });
      return { live, read };
    }

    const [few, many] = [await peaksFor(count), await peaksFor(10 * count)];
    const terms = { against: `after ${count.toLocaleString('en')}`, target: atMost(1.2) };
    const work = `Peak memory of a tap after ${(10 * count).toLocaleString('en')} ${what}`;
    report(work, 'MB', many.live, { ...terms, baseline: few.live });
    report('… of reading and exporting its file', 'MB', many.read, { ...terms, baseline: few.read });
  });
}
