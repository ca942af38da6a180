import { once } from 'node:events';
import { createServer } from 'node:http';
import { makeCertificates } from '../support/certificates.ts';
import { dial, expect, observing, openAsAgent, panel, test } from './fixtures.ts';

test('gives each failure its own message, and keeps the wire in view', async ({
  studio,
  sim,
  scriptedWorld,
}) => {
  const web = createServer((_, response) => response.end('hello'));
  await once(web.listen(0, '127.0.0.1'), 'listening');
  const webUrl = `ws://127.0.0.1:${web.address().port}`;
  const { flags, caFile } = makeCertificates('IP:127.0.0.1');
  const secure = await sim(...flags, '--token', 'dev', '--proprio-hz', '25');
  const broken = await scriptedWorld({
    channels: [{ id: 'video', modality: 'video/h264' }],
    manifest: { world: { name: 'Broken' } },
  });
  const { page } = await studio();
  const problem = page.getByRole('alert');

  await dial(page, webUrl);
  await expect(problem).toContainText('This is not an AWP server');
  web.close().closeAllConnections();
  await dial(page, webUrl);
  await expect(problem).toContainText(/refused/i);

  await dial(page, broken.url);
  await expect(problem).toContainText('The world’s manifest is invalid');
  await expect(problem.getByRole('listitem')).toHaveText([
    /^\/world\/version/,
    /^\/world\/vendor/,
    /^\/observation_channels\/0\/modality/,
  ]);
  await page.getByText('initialize result').click();
  await expect(page.getByLabel('Message as JSON')).toContainText('"video/h264"');
  await page.getByRole('radio', { name: 'Hex' }).click();
  await expect(page.getByLabel('Bytes')).toContainText('7b 22 6a 73 6f 6e 72 70');

  await dial(page, secure.url, 'wrong');
  await expect(problem).toContainText('The world’s certificate is not trusted');
  await page.getByLabel('CA file').fill(caFile);
  await dial(page, secure.url, 'wrong');
  await expect(problem).toContainText(/The world refused the token.*401/);
  await page.getByLabel('CA file').fill(caFile);
  await page.getByLabel('Client certificate').fill(flags[1]);
  await dial(page, secure.url, 'dev');
  await expect(problem).toContainText('The client certificate needs its key');
  await page.getByLabel('Client key').fill(flags[3]);
  await dial(page, secure.url, 'dev');
  await page.getByRole('button', { name: 'Open as observer' }).click();
  await expect(panel(page, 'Explorer').getByRole('listitem', { name: 'proprio' })).toContainText(
    /\d \/ 25 Hz.*gaps?/,
  );
});

test('says that an embodiment is held, and that a grant was withheld', async ({ studio, sim }) => {
  const { url } = await sim();
  const { page } = await studio();
  const askForReset = async () => {
    await dial(page, url);
    await page.getByText('Admin grants, seed and task').click();
    await page.getByRole('checkbox', { name: /^reset/ }).check();
  };
  await askForReset();
  await openAsAgent(page);

  await page.getByRole('button', { name: 'Connect to another world' }).click();
  await askForReset();
  await page.getByRole('button', { name: /^Open as agent/ }).click();
  await expect(page.getByRole('alert')).toContainText(
    /held by another session.*AWP_EMBODIMENT_UNAVAILABLE \(2001\)/,
  );
  await page.getByRole('radio', { name: 'Observer' }).click();
  await page.getByRole('button', { name: 'Open as observer' }).click();
  await expect(page.getByText(/granted less than was asked.*The reset grant was not given/)).toBeVisible();
});

test('shows a world’s text as text, in a sandboxed page that cannot evaluate it', async ({
  studio,
  scriptedWorld,
}) => {
  const markup = '<img src=x onerror="document.title=1"><b>bold</b>';
  const world = await scriptedWorld({
    manifest: { world: { name: markup, version: markup, vendor: markup } },
  });
  const { app, page } = await studio(observing(world.url));
  await world.opened;
  world.send('state', { [markup]: markup });

  await expect(page.getByRole('navigation')).toContainText(markup);
  await expect(panel(page, 'state')).toContainText('<b>bold</b>');
  expect(await page.locator('b, img[src="x"]').count()).toBe(0);
  expect(await page.evaluate(() => [typeof require, typeof process])).toEqual(['undefined', 'undefined']);
  const violation = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener('securitypolicyviolation', ({ blockedURI }) => resolve(blockedURI));
        setTimeout('document.title = 1');
      }),
  );
  expect(violation).toBe('eval');
  expect(await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getTitle())).toBe(
    'AWP Studio',
  );
});
