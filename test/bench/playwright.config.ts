import { defineConfig } from '@playwright/test';

export default defineConfig({
  testMatch: '*.bench.ts',
  outputDir: '../../test-results/bench',
  timeout: 900_000,
  expect: { timeout: 30_000 },
  workers: 1,
  reporter: './reporter.ts',
});
