import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import './test/support/optimizer.js';

const WORLD_SUITE = 'test/interop/{world-conformance,browser-world}.test.ts';
const S3 = 'test/interop/s3.test.ts';
/** These hold a real clock to the 150 ms of the dead-man, so nothing runs beside them. */
const QUIET = ['test/integration/{limits-stalls,teleop-*}.test.ts'];

// No test may reach the home of whoever runs it.
process.env.AWP_STUDIO_HOME = join(import.meta.dirname, 'test-results/home');

const project = (name: string, include: string[], more = {}) => ({
  test: {
    name,
    include,
    // Node imports the sources itself. Vite's runner would send each module across processes, and slow each use of an import.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    execArgv: ['--import', './test/support/optimizer.js', '--import', './test/support/typescript.js'],
    // Loading the modules anew for each file would take longer than most of the tests.
    isolate: false,
    maxWorkers: availableParallelism(),
    // A timeout only ends a test that hangs, so it leaves room for a slow and busy machine.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    ...more,
  },
});

export default defineConfig({
  test: {
    projects: [
      project('unit', ['{app,main,renderer,shared,test/docs,test/fuzz}/**/*.test.ts']),
      project('integration', ['test/integration/**/*.test.ts'], { exclude: QUIET }),
      project('interop', ['test/interop/**/*.test.ts'], { exclude: [WORLD_SUITE, S3] }),
      project('s3', [S3]),
      project('conformance', [WORLD_SUITE]),
      project('quiet', QUIET, { maxWorkers: 1, sequence: { groupOrder: 1 } }),
      project('heavy', ['test/heavy/**/*.test.ts']),
    ],
  },
});
