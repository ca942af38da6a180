import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { build } from 'vite';
import { expect, it } from 'vitest';
import { violations } from '#shared/awp/validation.ts';
import { precompile } from '../../app/precompile.ts';
import { mutatedValue } from '../fuzz/mutations.ts';
import { ROOT } from '../support/environment.ts';
import { scratchFolder } from '../support/processes.ts';
import { smallManifest, smallReady } from '../support/small-world.ts';

it('judges by a build’s validators as by those that are compiled here, also past the limit on steps', async () => {
  const outDir = scratchFolder();
  const { output } = await build({
    ...{ configFile: false, logLevel: 'error', plugins: [precompile], ssr: { noExternal: true } },
    build: {
      ssr: join(ROOT, 'shared/awp/validation.ts'),
      outDir,
      rolldownOptions: { output: { entryFileNames: 'built.mjs' } },
    },
  });
  expect(output[0].code).toContain('meter("eachPair")');
  const built = await import(pathToFileURL(join(outDir, 'built.mjs')).href);
  const expectSame = (name, value) => expect(built.violations(name, value)).toEqual(violations(name, value));
  for (const [name, valid] of Object.entries({
    'world-manifest': smallManifest(),
    'session-ready': smallReady(),
  }))
    fc.assert(
      fc.property(mutatedValue(fc.constant(valid)), (value) => void expectSame(name, value)),
      { seed: 1, numRuns: 500 },
    );

  const costly = { ...smallManifest(), time_models: Array.from({ length: 20_000 }, (_, at) => ({ at })) };
  expect(built.isUnjudged(built.violations('world-manifest', costly))).toBe(true);
  expectSame('world-manifest', costly);
});
