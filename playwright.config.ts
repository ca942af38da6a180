import { availableParallelism } from 'node:os';
import { defineConfig } from '@playwright/test';
import './test/support/optimizer.js';
import { HAS_XVFB } from './test/tiers/needs.js';

export default defineConfig({
  testDir: 'test/e2e',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  // A test keeps about one core busy.
  workers: HAS_XVFB ? Math.min(4, availableParallelism()) : 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    { name: 'desktop', testIgnore: '**/{browser-mode,keychain,packaged,installed}.spec.ts' },
    { name: 'install', testMatch: '**/{packaged,installed}.spec.ts', timeout: 300_000 },
    { name: 'keychain', testMatch: '**/keychain.spec.ts' },
    {
      name: 'screenshots',
      testMatch: ['**/{screenshots,tutorial}.ts', '**/walks/*.spec.ts'],
      timeout: 240_000,
    },
    { name: 'browser', testMatch: '**/browser-mode.spec.ts' },
  ],
});
