import { join } from 'node:path';
import { execFileSync } from 'node:child_process';
import { build } from 'vite';
import { scratchFolder } from '../support/processes.ts';
import { atMost, median, report } from './figures.ts';
import { script, test } from './fixtures.ts';

test('an expression over 1,000,000 summarized samples', async () => {
  const outDir = scratchFolder();
  await build({
    configFile: false,
    logLevel: 'error',
    ssr: { noExternal: true },
    build: {
      ssr: script('load/evaluate.ts'),
      outDir,
      rolldownOptions: { output: { entryFileNames: 'evaluate.mjs' } },
    },
  });
  const results = JSON.parse(
    execFileSync(process.execPath, [join(outDir, 'evaluate.mjs')], { encoding: 'utf8' }),
  );
  for (const { text, ours, baseline } of results)
    report(`\`${text}\``, 'ms', median(ours), {
      baseline: median(baseline),
      against: 'a typed-array loop',
      target: atMost(3),
    });
});
