import { defineConfig } from 'vitest/config';

const WORLD_SUITE = 'test/interop/world-conformance.test.ts';
const withRealPeers = { testTimeout: 30_000, hookTimeout: 30_000 };

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['{app,main,renderer,shared,test/fuzz}/**/*.test.ts'] } },
      { test: { name: 'integration', include: ['test/integration/**/*.test.ts'], ...withRealPeers } },
      {
        test: {
          name: 'interop',
          include: ['test/interop/**/*.test.ts'],
          exclude: [WORLD_SUITE],
          ...withRealPeers,
        },
      },
      { test: { name: 'conformance', include: [WORLD_SUITE], ...withRealPeers } },
    ],
  },
});
