import { join } from 'node:path';
import { expect, it } from 'vitest';
import { formatProblem } from '#shared/base/problem.ts';
import { ROOT } from '#test/support/environment.ts';
import { readWhole } from '#test/support/files.ts';
import { problemOf } from '#test/support/links.ts';

it.each([
  ['parquet', '--force'],
  ['trace', '--force'],
  ['csv', '--channel'],
])('advises a flag for a refused %s export in a terminal, and never in the window', async (format, flag) => {
  const file = await readWhole(join(ROOT, 'test/formats/recording-v1.mcap'));
  const problem = await problemOf(file.export(format).then(({ path }) => file.export(format, { path })));
  expect(formatProblem(problem)).toContain(flag);
  expect(problem.advice).toMatch(/^(?!.*--)./);
});
