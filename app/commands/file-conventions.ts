// What the commands that read a file share.
import { stripVTControlCharacters } from 'node:util';
import type { Recording, RecordingOptions } from '#main/analysis/recording.ts';
import { requireAwp } from '#main/recording/not-ours.ts';
import { printable } from '#shared/base/format.ts';
import { declined } from '#shared/base/problem.ts';
import { ENTRIES } from './entries.ts';

export const FILE_ARGUMENT = 'a recording, an AWP log, an MCAP file or a ROS 2 bag, by path or URL';

/** Shows progress where a person is watching. Call it with nothing to clear the line. */
export function showProgress(label?: string, share = 0): void {
  if (process.stderr.isTTY)
    process.stderr.write(`\r\x1b[K${label ? `${label} ${Math.floor(100 * share)}%` : ''}`);
}

/** Control characters in a file's text would otherwise drive the terminal. */
export const printLines = (lines: (string | false | undefined)[]) =>
  lines.forEach((line) => typeof line === 'string' && console.log(printable(stripVTControlCharacters(line))));

export const printJson = (value: unknown) => console.log(JSON.stringify(value, null, 2));

/** A file with nothing in it must not pass for a faultless one. */
export function requireTraffic({ source }: Recording): void {
  const { fold } = source;
  requireAwp(source);
  if (fold.hasTraffic) return;
  const detail = fold.findings
    .groupsAt(Infinity)
    .map((finding) => finding.detail)
    .join(' ');
  throw declined('No message or frame could be read from the file', { detail: detail || 'It holds none.' });
}

export const WITHOUT_FINDINGS = { samplesPayloads: true };

/** Reads a file to its end, showing the progress, and lends it to `use`. */
export async function withFile<Result>(
  path: string,
  use: (recording: Recording) => Result | Promise<Result>,
  options: Pick<RecordingOptions, 'samplesPayloads' | 'usesTables' | 'profiles'> = {},
): Promise<Result> {
  const { withRecording } = await import('#main/analysis/recording.ts');
  const onProgress = ({ status }: Recording) => showProgress('Reading', status.readBytes / status.totalBytes);
  return withRecording(path, { logWorker: ENTRIES.logWorker, ...options, onProgress }, (recording) => {
    showProgress();
    return use(recording);
  }).finally(() => showProgress());
}
