import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { WebSocketServer } from 'ws';
import { scratchFolder, startStudio } from '../support/processes.ts';
import { dial, expect, runCommand, test } from './fixtures.ts';

test.use({ draws3d: true, sharesApp: false });

const TOKENS = {
  bearer: 'b3ar3r-0001',
  approver: 'appr0ver-0002',
  session: 's3ssion-0003',
  echoed: 'ech03d-0004',
};
/** With no label before them, only knowing them gets them out. */
const LEAK = `leaks ${Object.values(TOKENS).join(' ')}`;

/** Refuses everything, quoting the client's credential. */
async function startEchoingWorld(later) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  server.on('connection', (socket) =>
    socket.on('message', (text) => {
      const error = { code: -32603, message: `No ${TOKENS.echoed} here` };
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(text).id, error }));
    }),
  );
  later(() => server.close());
  return `ws://127.0.0.1:${server.address().port}`;
}

test('the log and the diagnostics tell of every process’s faults, and hold no credential', async ({
  studio,
  scriptedWorld,
  later,
}) => {
  const depot = await startStudio(['world', '--port', '0', '--max-rate-hz', '1'], {
    AWP_TOKEN: TOKENS.bearer,
    AWP_APPROVER_TOKEN: TOKENS.approver,
  });
  later(() => depot.stop());
  const scripted = await scriptedWorld({ ready: { session_token: TOKENS.session } });
  const approver = { address: { url: depot.url }, token: TOKENS.bearer, approverToken: TOKENS.approver };
  const { app, page, home } = await studio({
    launch: { observe: { address: { url: scripted.url } }, approver },
  });
  const log = () => readFileSync(join(home, 'logs/studio.log'), 'utf8');
  const enginePid = () =>
    app.evaluate(
      (electron) => electron.app.getAppMetrics().find(({ name }) => name === 'AWP Studio engine').pid,
    );
  const expectCensored = (text, sources) => {
    for (const source of sources) expect(text).toContain(`${source}leaks${' [redacted]'.repeat(4)}`);
    for (const token of Object.values(TOKENS)) expect(text).not.toContain(token);
  };
  await scripted.opened;
  await runCommand(page, 'Connect to a world…');
  await dial(page, await startEchoingWorld(later), TOKENS.echoed);
  await expect(page.getByText(/No .*redacted.* here/)).toBeVisible();

  await test.step('errors of the window and of the main process', async () => {
    await page.evaluate((text) => console.error(text), LEAK);
    await app.evaluate((_, text) => void setTimeout(() => void Promise.reject(new Error(text))), LEAK);
    await expect.poll(log).toMatch(/window: [^]*main: /);
  });

  await test.step('the diagnostics', async () => {
    await app.evaluate(({ Menu }) => Menu.getApplicationMenu().getMenuItemById('copy-diagnostics').click());
    await expect(page.getByText('Diagnostics copied').first()).toBeVisible();
    const copied = await app.evaluate(({ clipboard }) => clipboard.readText());
    expect(copied).toMatch(
      /world \(open, observer, streaming\).*world \(failed[^]*WebGL 2: \w[^]*Electron \d[^]*Started/,
    );
    expectCensored(copied, ['window: ', 'main: Error: ']);
  });

  await test.step('an engine that is killed, and one that writes to stderr and then throws', async () => {
    const fault = join(scratchFolder(), 'fault.cjs');
    const said = JSON.stringify(LEAK);
    writeFileSync(
      fault,
      `console.error(${said}); process.on('SIGUSR2', () => { throw new Error(${said}); });`,
    );
    await app.evaluate((_, path) => void (process.env.NODE_OPTIONS = `--require "${path}"`), fault);
    for (const signal of ['SIGKILL', 'SIGUSR2']) {
      const reloaded = page.waitForEvent('load');
      process.kill(await enginePid(), signal);
      await reloaded;
      await expect(page.getByText(/engine stopped at/)).toBeVisible();
    }
    expect(log().match(/The engine ended with code/g)).toHaveLength(2);
    expectCensored(log(), ['engine: ', 'engine: Error: ']);
  });
});
