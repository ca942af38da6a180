import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const WORLD_SUITE = 'test/interop/world-conformance.test.ts';
/** A timeout only ends a test that hangs, so it leaves room for a slow and busy machine. */
const patience = { testTimeout: 30_000, hookTimeout: 30_000 };
// No test may reach the home of whoever runs it.
process.env.AWP_STUDIO_HOME = join(import.meta.dirname, 'test-results/home');

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['{app,main,renderer,shared,test/fuzz}/**/*.test.ts'], ...patience } },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...patience } },
      {
        test: {
          name: 'interop',
          include: ['test/interop/**/*.test.ts'],
          exclude: [WORLD_SUITE],
          ...patience,
        },
      },
      { test: { name: 'conformance', include: [WORLD_SUITE], ...patience } },
    ],
  },
});
