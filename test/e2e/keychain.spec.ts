import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runToEnd, scratchFolder } from '../support/processes.ts';
import { dial, expect, test } from './fixtures.ts';

test.use({ sharesApp: false });

const TOKEN = 'a-token-worth-keeping';

/** A real keyring on a bus of its own; other systems always have one. */
async function startKeyring(later) {
  if (process.platform !== 'linux') return {};
  const folder = scratchFolder();
  const bus = spawn('dbus-daemon', [
    '--session',
    '--nofork',
    '--print-address',
    `--address=unix:path=${folder}/bus`,
  ]);
  later(() => bus.kill());
  const [address] = await once(bus.stdout, 'data');
  const env = {
    DBUS_SESSION_BUS_ADDRESS: String(address).trim(),
    XDG_DATA_HOME: folder,
    XDG_RUNTIME_DIR: folder,
  };
  const keyring = spawn('gnome-keyring-daemon', ['--foreground', '--unlock', '--components=secrets'], {
    env: { ...process.env, ...env },
  });
  later(() => keyring.kill());
  keyring.stdin.end('password');
  const ask = ['--print-reply', '--dest=org.freedesktop.DBus', '/', 'org.freedesktop.DBus.ListNames'];
  await expect
    .poll(async () => (await runToEnd('dbus-send', ask, env)).stdout)
    .toContain('org.freedesktop.secrets');
  return { env, flags: ['--password-store=gnome-libsecret'] };
}

async function observe(page) {
  await page.getByRole('button', { name: 'Open as observer' }).click();
  await expect(page.getByText(/^Observing/)).toBeVisible();
}

test('keeps a token sealed by the keychain, and uses it after a restart', async ({ studio, sim, later }) => {
  const keyring = await startKeyring(later);
  const { url } = await sim('--token', TOKEN);
  const first = await studio(keyring);
  await first.page.getByLabel('Keep the token in the system keychain').check();
  await dial(first.page, url, TOKEN);
  await observe(first.page);
  await first.app.close();
  const settings = readFileSync(join(first.home, 'settings.json'), 'utf8');
  expect(
    Buffer.from(JSON.parse(settings).savedWorlds[0].sealedToken, 'base64').toString() + settings,
  ).not.toContain(TOKEN);

  const { page } = await studio({ ...keyring, home: first.home });
  await page.getByRole('button', { name: /^Forget awp-sim/ }).click();
  await page.getByRole('alertdialog').getByRole('button', { name: 'Keep it' }).click();
  await page.getByText('token kept').click();
  await observe(page);
});

test('keeps no token where there is no keyring', async ({ studio, sim }) => {
  test.skip(process.platform !== 'linux', 'Only Linux can be without one.');
  const { url } = await sim('--token', TOKEN);
  const { app, page, home } = await studio({ flags: ['--password-store=basic'] });
  await expect(page.getByText('Tokens are not kept')).toBeVisible();
  await dial(page, url, TOKEN);
  await observe(page);
  await app.close();
  expect(JSON.parse(readFileSync(join(home, 'settings.json'), 'utf8')).savedWorlds).toEqual([
    expect.not.objectContaining({ sealedToken: expect.anything() }),
  ]);
});
