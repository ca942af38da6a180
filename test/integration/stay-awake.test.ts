import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/links.ts';
import { bridgeEntry, connectHost } from '../support/mcp-host.ts';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { attach, serveForTest } from '../support/served-studio.ts';
import { startSmallWorld } from '../support/small-world.ts';
import { openAgent } from '../support/taps.ts';

/** Stands in for the system's, and keeps a file for as long as it is asked to block sleep. */
function fakeInhibitor() {
  const program = join(scratchFolder(), 'systemd-inhibit');
  writeFileSync(program, '#!/bin/sh\ntouch "$0.held"\ncat\nrm "$0.held"\n', { mode: 0o755 });
  return {
    env: { PATH: `${join(program, '..')}${delimiter}${process.env.PATH}` },
    becomes: (isHeld) => eventually(() => expect(existsSync(`${program}.held`)).toBe(isHeld)),
  };
}

describe.runIf(process.platform === 'linux')('the machine stays awake', () => {
  test('while the studio has a tapped agent, or holds an embodiment', async () => {
    const [{ url }, { env, becomes }] = [await startSmallWorld(), fakeInhibitor()];
    const { engine } = await attach(await serveForTest([], env));
    const agent = await openAgent((await engine.startTap({ world: { url }, port: 0 })).url);
    await becomes(true);
    agent.socket.close();
    await becomes(false);

    const id = await engine.connect({ address: { url } });
    await eventually(() => engine.open(id, { mode: 'streaming', embodiments: ['arm_01'], subscribe: [] }));
    await becomes(true);
    await engine.disconnect(id);
    await becomes(false);
  });

  test('while `tap` relays an agent, and no longer once it is killed', async () => {
    const [{ url }, { env, becomes }] = [await startSmallWorld(), fakeInhibitor()];
    const tap = await startStudio(
      ['tap', url, '--port', '0', '--out', join(scratchFolder(), 'run.mcap')],
      env,
    );
    onTestFinished(() => tap.stop('SIGKILL'));
    await openAgent(tap.url);
    await becomes(true);
    await tap.stop('SIGKILL');
    await becomes(false);
  });

  test('while an assistant has a session', async () => {
    const [{ url }, { env, becomes }] = [await startSmallWorld(), fakeInhibitor()];
    const host = await connectHost('old', bridgeEntry(['--world', url], env));
    onTestFinished(() => host.client.close());
    await host.call('open_session');
    await becomes(true);
    await host.call('close_session');
    await becomes(false);
  });
});
