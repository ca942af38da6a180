import { join } from 'node:path';
import { CHROMIUM } from '../tiers/needs.js';
import { ROOT } from './environment.ts';
import { start, startServer } from './processes.ts';

export const APPROVER_TOKEN = 'the-browser-approver';
const example = (name) => join(ROOT, 'examples/browser-world', name);

/** The example world on its own site, from which it can reach nothing but 127.0.0.1. */
export const startBrowserWorld = (flags = [], env = {}) =>
  startServer(process.execPath, [example('world.js'), ...flags], {
    CHROMIUM_PATH: CHROMIUM,
    AWP_APPROVER_TOKEN: APPROVER_TOKEN,
    ...env,
  });

export const startFormFiller = (url, ...flags) =>
  start(process.execPath, [example('agent.js'), url, ...flags]);
