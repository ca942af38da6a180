// One Chromium page that keeps to an allowlist, with its newest screenshot and tree always at hand.
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import { readTree } from './tree.js';

const LOOK_MS = 250;
/** A page that has not answered for this long sends no frames, so that nobody acts on an old picture. */
const SILENT_MS = 2000;

/** Runs in the page. */
const hasLoaded = () =>
  /** @type {{ document?: { readyState: string } }} */ (globalThis).document?.readyState === 'complete';

/**
 * @param {{ width: number, height: number, scale: number, allowlist: string[], isOffline: boolean }} options
 * The allowlist holds origins. With `isOffline`, nothing but 127.0.0.1 can be reached, even with approval.
 */
export async function openBrowser({ width, height, scale, allowlist, isOffline }) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM_PATH,
    // Chromium refuses to run its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    handleSIGINT: false,
    handleSIGTERM: false,
    args: [
      `--force-device-scale-factor=${scale}`,
      '--disable-gpu',
      '--disable-smooth-scrolling',
      ...(isOffline ? ['--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'] : []),
    ],
  });
  const context = await browser.newContext({
    viewport: { width, height },
    deviceScaleFactor: scale,
    acceptDownloads: false,
    serviceWorkers: 'block',
  });
  const page = await context.newPage();
  const cdp = await context.newCDPSession(page);
  const { frameTree } = await cdp.send('Page.getFrameTree');

  const state = {
    /** @type {Buffer | undefined} */
    jpeg: undefined,
    /** @type {{ url: string, root: import('./tree.js').TreeNode | undefined } | undefined} */
    tree: undefined,
    /** @type {string | undefined} The one origin off the allowlist that a person has approved. */
    approved: undefined,
    /** @type {string | undefined} Where the page last tried to go, and was not let. */
    blocked: undefined,
    /** @type {string | undefined} A link that asked for a new tab. */
    popup: undefined,
    answeredMs: 0,
    isChanged: true,
  };
  /** @param {string} url */
  const isListed = (url) => allowlist.includes(new URL(url).origin);
  /** @param {string} url */
  const isAllowed = (url) => isListed(url) || new URL(url).origin === state.approved;

  // Playwright's own routes do not see redirects. The browser's session sees each hop, of every tab and worker.
  const gate = await browser.newBrowserCDPSession();
  gate.on('Fetch.requestPaused', ({ requestId, request, resourceType, frameId }) => {
    const isLet = isAllowed(request.url);
    if (!isLet && resourceType === 'Document' && frameId === frameTree.frame.id) state.blocked = request.url;
    const answer = isLet
      ? gate.send('Fetch.continueRequest', { requestId })
      : gate.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
    answer.catch(() => undefined); // The page has given the request up.
  });
  await gate.send('Fetch.enable');
  await context.routeWebSocket(
    (url) => !isAllowed(url.href.replace(/^ws/, 'http')),
    (socket) => socket.close(),
  );
  // The world has one page, so a new tab is closed and the action that opened it says where it led.
  await cdp.send('Page.enable');
  cdp.on('Page.windowOpen', ({ url }) => (state.popup = url));
  cdp.on('Page.frameRequestedNavigation', ({ disposition, url }) => {
    if (disposition.startsWith('new')) state.popup = url;
  });
  context.on('page', (other) => void other.close().catch(() => undefined));
  page.on('framenavigated', (frame) => {
    if (frame === page.mainFrame() && isListed(frame.url())) state.approved = undefined;
  });

  // Chromium sends a picture whenever the page looks different, so a page at rest costs nothing.
  cdp.on('Page.screencastFrame', ({ data, sessionId }) => {
    Object.assign(state, { jpeg: Buffer.from(data, 'base64'), isChanged: true });
    cdp.send('Page.screencastFrameAck', { sessionId }).catch(() => undefined);
  });
  await cdp.send('Page.startScreencast', { format: 'jpeg', quality: 70 });

  async function look() {
    if (state.isChanged) {
      state.isChanged = false;
      state.tree = { url: page.url(), root: await readTree(cdp, width) };
    } else await cdp.send('Runtime.evaluate', { expression: '0' });
    state.answeredMs = performance.now();
  }
  // A read fails while one page gives way to the next.
  const tryLooking = () => look().catch(() => void (state.isChanged = true));
  void (async () => {
    while (browser.isConnected()) await Promise.all([tryLooking(), sleep(LOOK_MS)]);
  })();

  /** A page that was stopped early in its loading never draws. @template T @param {Promise<T>} drawing */
  const unlessBlank = (drawing) =>
    Promise.race([drawing.catch(() => undefined), sleep(SILENT_MS, undefined)]);
  const twoFrames = () =>
    unlessBlank(
      page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))'),
    );
  /** @type {Promise<unknown>} */
  let halted = Promise.resolve();

  return {
    page,
    state,
    isListed,
    isAnswering: () => performance.now() - state.answeredMs < SILENT_MS,
    /** Resolves once the picture and the tree show what the last input did. */
    async settle() {
      await twoFrames();
      // Chromium answers this only once a navigation that has begun is decided.
      await cdp.send('Runtime.evaluate', { expression: '0' }).catch(() => undefined);
      // A page whose loading was stopped has no `load` event.
      await page.waitForFunction(hasLoaded, undefined, { polling: 20 });
      const shot = await unlessBlank(cdp.send('Page.captureScreenshot', { format: 'jpeg', quality: 70 }));
      if (shot) state.jpeg = Buffer.from(shot.data, 'base64');
      state.isChanged = true;
      await tryLooking();
    },
    /** No key stays down, though a later one is unknown. @param {string[]} keys */
    async pressTogether(keys) {
      const held = [];
      try {
        for (const key of keys) {
          await page.keyboard.down(key);
          held.unshift(key);
        }
      } finally {
        for (const key of held) await page.keyboard.up(key);
      }
    },
    halt() {
      // An approval covers one visit, and that did not come about.
      if (new URL(page.url()).origin !== state.approved) state.approved = undefined;
      halted = cdp.send('Page.stopLoading').then(twoFrames, () => undefined);
    },
    /** A page takes input first, so a stop that it has yet to see would end the navigation of the next click. */
    halted: () => halted,
    close: () => browser.close(),
  };
}
