// The files that scored runs are written to. Each replaces an earlier file of its own kind, and no other.
import { mkdir, open, rename, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { declined } from '#shared/base/problem.ts';
import { whyNotCreated } from '../../system/file-faults.ts';
import { studioHome } from '../../system/home.ts';
import { startDraft } from '../../system/scratch.ts';
import type { RunsReport, RunsRequest } from './score-runs.ts';

const RESULT_FORMATS = {
  junit: {
    title: 'JUnit XML',
    start: /^<(\?xml|testsuite)/,
    load: async () => (await import('./junit.ts')).writeJunit,
  },
  parquet: {
    title: 'Parquet',
    start: /^PAR1/,
    load: async () => (await import('./runs-parquet.ts')).writeRunsParquet,
  },
};
export type ResultFormat = keyof typeof RESULT_FORMATS;

/** A shell that expands `--junit *.mcap` must not cost a recording. */
export async function checkResultPath(format: ResultFormat, path: string): Promise<void> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) return;
  if (!stats.isFile()) throw declined(`Cannot write ${path}`, { detail: 'It is not a file.' });
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(16)).finally(() => file.close());
  const { title, start } = RESULT_FORMATS[format];
  if (stats.size > 0 && !start.test(buffer.toString()))
    throw declined(`${path} exists, and is not ${title}`, {
      detail: 'It was left as it is.',
      advice: 'Choose another name.',
    });
}

export async function writeResults(
  format: ResultFormat,
  path: string,
  report: RunsReport,
  request: RunsRequest,
) {
  const [write, draft] = [await RESULT_FORMATS[format].load(), await startDraft(studioHome(), path)];
  try {
    await mkdir(dirname(path), { recursive: true });
    await write(draft.path, report, request);
    await rename(draft.path, path);
  } catch (error) {
    throw declined(`Cannot write ${path}`, { detail: whyNotCreated(error) });
  } finally {
    await draft.discard();
  }
}
