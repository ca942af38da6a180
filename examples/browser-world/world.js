// A real Chromium page as an AWP world. It prints its address, and runs until Ctrl+C.
//   node examples/browser-world/world.js [URL] [--allow ORIGIN]… [--port P] [--scale 2]
// Without a URL it opens a small site of its own. $AWP_APPROVER_TOKEN makes an approver.
import { parseArgs } from 'node:util';
import { ActionFailure, serveWorld } from 'awp-studio';
import { openBrowser } from './browser.js';
import { manifestOf } from './manifest.js';
import { serveSite } from './site.js';
import { flatten } from './tree.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    allow: { type: 'string', multiple: true, default: [] },
    port: { type: 'string', default: '0' },
    scale: { type: 'string', default: '1' },
    'rate-hz': { type: 'string', default: '5' },
    'watchdog-ms': { type: 'string', default: '10000' },
    'approval-ms': { type: 'string', default: '120000' },
  },
});
/** @param {string} url */
const isWebAddress = (url) => URL.canParse(url) && /^https?:$/.test(new URL(url).protocol);
const home = positionals[0] ?? (await serveSite());
for (const url of [home, ...values.allow])
  if (!isWebAddress(url)) throw new Error(`${url} is no http or https address`);
const settings = {
  width: 800,
  height: 500,
  scale: Number(values.scale),
  allowlist: [home, ...values.allow].map((url) => new URL(url).origin),
  isOffline: positionals.length === 0 && values.allow.length === 0,
  rateHz: Number(values['rate-hz']),
  watchdogMs: Number(values['watchdog-ms']),
  approvalMs: Number(values['approval-ms']),
};
const browser = await openBrowser(settings);
const { page, state } = browser;
await page.goto(home);
await browser.settle();

/** An action is a generator, so it waits for the browser by yielding. @param {Promise<unknown>} work */
function* until(work) {
  /** @type {{ error?: unknown } | undefined} */
  let outcome;
  work.then(
    () => (outcome = {}),
    (/** @type {unknown} */ error) => (outcome = { error }),
  );
  while (!outcome) yield;
  if (state.blocked)
    throw new ActionFailure(
      'x-example.off_allowlist',
      `${state.blocked} is off the allowlist. Send navigate to ask for approval.`,
    );
  if (outcome.error instanceof Error)
    throw new ActionFailure('world_error', outcome.error.message.split('\n')[0] ?? '');
}

/** Each part waits for the one before, so a cancel ends the input between two. @param {(() => Promise<unknown>)[]} parts */
function* input(...parts) {
  yield* until(browser.halted().then(() => (state.blocked = state.popup = undefined)));
  for (const part of parts) yield* until(part());
  yield* until(browser.settle());
  const { popup } = /** @type {{ popup?: string }} */ (state);
  if (popup)
    throw new ActionFailure(
      'x-example.new_tab',
      `${popup} wants a new tab. Send navigate to open it in this one.`,
    );
}

const focusedStates = () =>
  flatten(state.tree?.root).findLast(({ states }) => states?.includes('focused'))?.states ?? [];

/** Any other key, such as `KeyA` or `Space`, may type a character. */
const SILENT_KEY = /^(Shift|Tab|Enter|Escape|Backspace|Delete|Home|End|Page\w+|Arrow\w+|F\d+)$/;

/** @param {{ text?: string, keys?: string[] }} params */
function* keyInput({ text, keys = [] }) {
  const isShortcut = keys.some((key) => /^(Control|Meta|Alt)/.test(key));
  const typesText = text !== undefined || !(isShortcut || keys.every((key) => SILENT_KEY.test(key)));
  if (typesText && focusedStates().includes('protected'))
    throw new ActionFailure('x-example.password_field', 'A password field takes only enter_secret.');
  if (text === undefined) return yield* input(() => browser.pressTogether(keys));
  if (!focusedStates().includes('editable') && text !== ' ')
    throw new ActionFailure('x-example.no_field', 'No text field has the focus.');
  const pieces = text.match(/.{1,8}/gsu) ?? [];
  yield* input(...pieces.map((piece) => () => page.keyboard.type(piece)));
}

const world = await serveWorld(
  {
    manifest: manifestOf(settings),
    sensors: {
      screenshot: () => (browser.isAnswering() ? state.jpeg : undefined),
      a11y_tree: () => (browser.isAnswering() ? state.tree : undefined),
    },
    actions: {
      /** @param {{ x_px: number, y_px: number }} params */
      pointer_move: ({ x_px, y_px }) => input(() => page.mouse.move(x_px, y_px)),
      /** @param {{ x_px: number, y_px: number, button?: 'left' | 'middle' | 'right', clicks?: number }} params */
      pointer_click: ({ x_px, y_px, button, clicks }) =>
        input(() => page.mouse.click(x_px, y_px, { button, clickCount: clicks })),
      key_input: keyInput,
      /** @param {{ x_px?: number, y_px?: number, dx_px: number, dy_px: number }} params */
      scroll: ({ x_px = settings.width / 2, y_px = settings.height / 2, dx_px, dy_px }) =>
        input(
          () => page.mouse.move(x_px, y_px),
          () => page.mouse.wheel(dx_px, dy_px),
        ),
      /** It runs only once it is approved. @param {{ url: string }} params */
      navigate({ url }) {
        if (!browser.isListed(url)) state.approved = new URL(url).origin;
        return input(() => page.goto(url));
      },
      /** @param {{ secret: string }} params */
      *enter_secret({ secret }) {
        // Any other field would show it in the screenshots.
        if (!focusedStates().includes('protected'))
          throw new ActionFailure('x-example.no_field', 'No password field has the focus.');
        yield* input(() => page.keyboard.insertText(secret));
      },
      /** @param {{ duration_ms: number }} params */
      *wait({ duration_ms }, { dt_s }) {
        for (let waited_ms = 0; waited_ms < duration_ms; waited_ms += 1000 * dt_s)
          yield { progress: waited_ms / duration_ms };
      },
    },
    validate({ type, params }) {
      if (type === 'navigate' && !isWebAddress(String(params.url)))
        return { code: 'AWP_PARAMS_INVALID', detail: 'Only http and https addresses are opened.' };
      if (Number(params.x_px) >= settings.width || Number(params.y_px) >= settings.height)
        return {
          code: 'AWP_PARAMS_INVALID',
          detail: `The viewport is ${settings.width}×${settings.height} px.`,
        };
      return undefined;
    },
    approves: ({ type, params }) => type === 'navigate' && browser.isListed(String(params.url)),
    halt: () => browser.halt(),
  },
  { port: Number(values.port), token: process.env.AWP_TOKEN, approverToken: process.env.AWP_APPROVER_TOKEN },
);

console.log(world.url);
for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => void world.close().finally(browser.close));
