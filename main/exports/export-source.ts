import { randomUUID } from 'node:crypto';
import { mkdir, readdir, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import type { ExportFormat, ExportRequest, TimeRange } from '#shared/api/recordings.ts';
import { messageOf, ProblemError } from '#shared/problem.ts';
import { ExportRun, type Exporter, type ExportSubject } from './export-run.ts';

/** Each brings large libraries, so it is loaded when it is first used. */
const EXPORTERS: Record<ExportFormat, () => Promise<Exporter>> = {
  mcap: async () => (await import('./clip.ts')).writeClip,
  foxglove: async () => (await import('./foxglove.ts')).writeFoxglove,
  trace: async () => (await import('./trace.ts')).writeTrace,
  csv: async () => (await import('./csv.ts')).writeCsv,
  parquet: async () => (await import('./parquet.ts')).writeParquet,
  report: async () => (await import('./report.ts')).writeReport,
};

const refusal = (title: string, detail: string, advice?: string) =>
  new ProblemError({ kind: 'invalid-input', title, detail, advice });

function clampRange({ source }: ExportSubject, asked: Partial<TimeRange> = {}): TimeRange {
  const fromNs = Math.max(source.fromNs, Math.ceil(asked.fromNs ?? 0));
  const toNs = Math.min(source.endNs, Math.floor(asked.toNs ?? Infinity));
  if (fromNs <= toNs) return { fromNs, toNs };
  throw refusal(
    'There is nothing in that range',
    `The source runs from ${source.fromNs / 1e9} s to ${source.endNs / 1e9} s.`,
  );
}

async function checkTarget({ paths }: ExportSubject, path: string, mayReplace = false): Promise<void> {
  const existing = await stat(path).catch(() => undefined);
  if (!existing) return;
  const own = await Promise.all(paths.map((each) => realpath(each).catch(() => each)));
  if (own.includes(await realpath(path)))
    throw refusal(`Cannot export to ${path}`, 'It is the file that is being read.');
  if (!existing.isFile()) throw refusal(`Cannot export to ${path}`, 'It is not a file.');
  if (existing.size > 0 && !mayReplace)
    throw refusal(`${path} exists`, 'It was left as it is.', 'Choose another name, or have it replaced.');
}

/** Where each file of a finished export belongs. A dataset's files join those that its folder has. */
async function placements(draft: string, path: string): Promise<{ from: string; to: string }[]> {
  if ((await stat(draft)).isFile()) return [{ from: draft, to: path }];
  const entries = await readdir(draft, { recursive: true, withFileTypes: true });
  const files = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return files.map((from) => ({ from, to: join(path, relative(draft, from)) }));
}

/** Writes beside the target and then renames, so a failed or cancelled export leaves nothing. Returns its notes. */
export async function exportSource(
  subject: ExportSubject,
  { format, path, range: asked, channel, mayReplace }: ExportRequest,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<string[]> {
  const isDataset = format === 'parquet';
  const range = clampRange(subject, asked);
  // What is read from a written chunk stays valid while the source goes on growing.
  subject.source.store.flush();
  const run = new ExportRun(subject, { range, channel, signal, onProgress });
  const draft = join(dirname(path), `.${basename(path).slice(0, 80)}.${randomUUID()}.partial`);
  try {
    if (!isDataset) await checkTarget(subject, path, mayReplace);
    await mkdir(dirname(path), { recursive: true });
    const write = await EXPORTERS[format]();
    await write(run, draft);
    signal.throwIfAborted();
    if (subject.source.fromNs > range.fromNs)
      throw refusal(
        'The start of that range was dropped during the export',
        'The recorder needed its space.',
        'Keep the recording first.',
      );

    const moves = await placements(draft, path);
    for (const { to } of moves)
      if (isDataset && to.endsWith('.parquet')) await checkTarget(subject, to, mayReplace);
    for (const { from, to } of moves) {
      await mkdir(dirname(to), { recursive: true });
      await rename(from, to);
    }
    return run.notes;
  } catch (error) {
    if (signal.aborted) throw refusal('The export was cancelled', 'Nothing was written.');
    throw error instanceof ProblemError ? error : refusal(`Cannot export to ${path}`, messageOf(error));
  } finally {
    await rm(draft, { recursive: true, force: true }).catch(() => undefined);
  }
}
