import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { formatTime } from '#shared/base/format.ts';
import { declined } from '#shared/base/problem.ts';
import { writeClip } from '../analysis/exports/clip.ts';
import { clampRange, ExportRun, type ExportSubject } from '../analysis/exports/export-run.ts';
import { segmentName } from '../recording/segment-run.ts';
import { startDraft } from '../system/scratch.ts';
import { RecordingFolder, type PendingClip } from './recording-folder.ts';
import { summarize } from './summarize.ts';

/** Copies a range into a kept recording of its own. It is listed only once it is whole. */
export async function keepRange(
  home: string,
  subject: ExportSubject,
  { fromNs, toNs, ...kept }: PendingClip,
  signal: AbortSignal,
): Promise<void> {
  const { source } = subject;
  if (fromNs < source.fromNs)
    throw declined('The start of that range is no longer held', {
      detail: `The recording now begins at ${formatTime(source.fromNs)}.`,
      advice: 'Choose a range from there on.',
    });
  const range = { fromNs: Math.ceil(fromNs), toNs: Math.min(source.endNs, toNs) };
  const target = join(home, 'recordings', randomUUID());
  const draft = await startDraft(home, target);
  try {
    const folder = new RecordingFolder(draft.path);
    folder.keep(kept);
    folder.writeSummary(summarize(source, range));
    const run = new ExportRun(subject, {
      range: clampRange(subject, range),
      signal,
      onProgress: () => undefined,
    });
    await writeClip(run, join(folder.path, segmentName(range.fromNs)));
    renameSync(draft.path, target);
  } finally {
    await draft.discard();
  }
}

/** The same from the recording in a folder, whose studio may have died before any of the range reached the disk. */
export async function keepFromDisk(
  home: string,
  path: string,
  clip: PendingClip,
  signal: AbortSignal,
): Promise<void> {
  const { withRecording } = await import('../analysis/recording.ts');
  await withRecording(path, { within: clip, samplesPayloads: true, signal }, async (recording) => {
    const fromNs = Math.max(clip.fromNs, recording.source.fromNs);
    if (fromNs <= recording.source.endNs)
      await keepRange(home, recording.subject(), { ...clip, fromNs }, signal);
  });
}
