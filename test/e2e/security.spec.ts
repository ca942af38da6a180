import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, test } from './fixtures.ts';

test.use({ draws3d: true, sharesApp: false });

const PAGE_URL = 'studio://app/index.html';

/** A web server that the studio has no business with. */
async function startBystander(later) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.setHeader('Access-Control-Allow-Origin', '*').end('<p>elsewhere</p>');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  later(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/`, requests };
}

test('the window meets Electron’s security checklist', async ({ studio, later }) => {
  const bystander = await startBystander(later);
  const { app, page } = await studio();
  await expect(page.getByLabel('Address')).toBeVisible();
  const window = await app.browserWindow(page);

  await test.step('it is sandboxed and isolated, and is given only the bridge', async () => {
    expect(await window.evaluate(({ webContents }) => webContents.getLastWebPreferences())).toMatchObject({
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      nodeIntegrationInSubFrames: false,
      webSecurity: true,
      allowRunningInsecureContent: false,
      experimentalFeatures: false,
      webviewTag: false,
    });
    expect(await page.evaluate(() => [typeof require, typeof process, typeof Buffer])).toEqual(
      Array(3).fill('undefined'),
    );
    expect(await page.evaluate(() => Object.keys(globalThis.desktop).sort().join(' '))).toBe(
      'choosePaths copyDiagnostics notify onMenuCommand pathOf requestEnginePort setMenu showApprovals showInFolder',
    );
  });

  await test.step('its CSP stops inline code, evaluation and every load from elsewhere', async () => {
    await page.evaluate((url) => {
      globalThis.violated = new Set();
      document.addEventListener('securitypolicyviolation', ({ effectiveDirective, blockedURI }) =>
        globalThis.violated.add(`${effectiveDirective} ${blockedURI.split(':')[0]}`),
      );
      const add = (tag, more) => document.head.append(Object.assign(document.createElement(tag), more));
      add('script', { textContent: 'document.title = 1' });
      for (const tag of ['script', 'img', 'iframe']) add(tag, { src: url });
      setTimeout('document.title = 1');
      fetch(url).catch(() => undefined);
      new WebSocket(url.replace('http', 'ws'));
    }, bystander.url);
    await expect
      .poll(() => page.evaluate(() => [...globalThis.violated].sort()))
      .toEqual([
        'connect-src http',
        'connect-src ws',
        'frame-src http',
        'img-src http',
        'script-src eval',
        'script-src-elem http',
        'script-src-elem inline',
      ]);
  });

  await test.step('its session reaches no network, and no file outside the page’s folder', async () => {
    const statuses = await window.evaluate(
      ({ webContents: { session } }, urls) =>
        Promise.all(
          urls.map((url) =>
            session.fetch(url).then(
              ({ status }) => status,
              () => 'blocked',
            ),
          ),
        ),
      [PAGE_URL, 'studio://app/..%2Fnode%2Fcli.js', 'studio://other/index.html', bystander.url],
    );
    expect(statuses).toEqual([200, 404, 404, 'blocked']);
  });

  await test.step('it is denied every permission but writing to the clipboard', async () => {
    const names = ['geolocation', 'notifications', 'camera', 'microphone', 'midi', 'clipboard-read'];
    const states = await page.evaluate(
      (all) => Promise.all(all.map(async (name) => (await navigator.permissions.query({ name })).state)),
      names,
    );
    expect(states).toEqual(names.map(() => 'denied'));
    expect(await page.evaluate(() => Notification.requestPermission())).toBe('denied');
    await page.getByLabel('Address').click();
    await page.evaluate(() => navigator.clipboard.writeText('copied'));
    expect(await app.evaluate(({ clipboard }) => clipboard.readText())).toBe('copied');
  });

  await test.step('it opens no window and goes nowhere else', async () => {
    expect(await page.evaluate((url) => globalThis.open(url), bystander.url)).toBeNull();
    const guarded = ['will-navigate', 'will-redirect', 'will-attach-webview'];
    const prevented = await window.evaluate(
      ({ webContents }, names) =>
        names.filter((name) => {
          let isPrevented = false;
          webContents.emit(name, { preventDefault: () => (isPrevented = true) });
          return isPrevented;
        }),
      guarded,
    );
    expect(prevented).toEqual(guarded);
    const isPrevented = await window.evaluate(({ webContents }, url) => {
      const asked = new Promise((resolve) =>
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
      );
      void webContents.executeJavaScript(`location.href = '${url}'`);
      return asked;
    }, bystander.url);
    expect([isPrevented, app.windows().length, page.url()]).toEqual([true, 1, PAGE_URL]);
  });

  await app.evaluate(({ dialog, shell }) => {
    globalThis.served = [];
    shell.showItemInFolder = (path) => globalThis.served.push(path);
    dialog.showOpenDialog = async (_, { title }) => (globalThis.served.push(title), { filePaths: [] });
  });
  const served = () => app.evaluate(() => globalThis.served.splice(0));
  /** Calls arrive in order, so the answer to the last shows that all have been dealt with. */
  const call = (code) =>
    window.evaluate(
      ({ webContents }, text) =>
        webContents.mainFrame.executeJavaScript(`${text}.then(() => 'served', () => 'refused')`),
      code,
    );
  const WELL_FORMED = `desktop.showInFolder('/a/file'); desktop.choosePaths('ca')`;

  await test.step('the main process refuses arguments of the wrong shape', async () => {
    expect([await call(WELL_FORMED), await served()]).toEqual(['served', ['/a/file', 'Certificate or key']]);
    const illFormed = `desktop.showInFolder({}); desktop.setMenu([null]); desktop.notify(1, 2);
      desktop.showApprovals({ isOnDuty: true, waiting: 'many' }); desktop.choosePaths('anything')`;
    expect([await call(illFormed), await served()]).toEqual(['refused', []]);
  });

  await test.step('the main process refuses any page but ours, though it has the bridge', async () => {
    await window.evaluate(({ webContents }) => webContents.loadURL('data:text/html,<p>another page</p>'));
    expect([await call(WELL_FORMED), await served()]).toEqual(['refused', []]);
  });

  expect(bystander.requests).toEqual([]);
});
