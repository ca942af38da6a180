import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'test/e2e',
  timeout: 90_000,
  expect: { timeout: 15_000 },
  // Software WebGL takes all of a small machine.
  workers: 1,
  forbidOnly: Boolean(process.env.CI),
  reporter: 'list',
  projects: [
    { name: 'desktop', testIgnore: '**/{browser-mode,keychain,packaged,installed}.spec.ts' },
    { name: 'install', testMatch: '**/{packaged,installed}.spec.ts', timeout: 300_000 },
    { name: 'keychain', testMatch: '**/keychain.spec.ts' },
    { name: 'screenshots', testMatch: ['**/screenshots.ts', '**/walks/*.spec.ts'], timeout: 240_000 },
    { name: 'browser', testMatch: '**/browser-mode.spec.ts' },
  ],
});
