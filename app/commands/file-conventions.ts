// What the commands that read a file share.
import { tmpdir } from 'node:os';
import { stripVTControlCharacters } from 'node:util';
import type { FileReading } from '#main/sources/file/file-reading.ts';
import { openFile } from '#main/sources/file/open-file.ts';
import { printable } from '#shared/base/format.ts';
import { declined } from '#shared/base/problem.ts';
import { ENTRIES } from '../entries.ts';

export const FILE_ARGUMENT = 'a recording, an audit log, a replay bundle or a wire trace';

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
export function requireTraffic({ source: { fold } }: FileReading): void {
  if (fold.hasTraffic) return;
  const detail = fold.findings
    .groupsAt(Infinity)
    .map((finding) => finding.detail)
    .join(' ');
  throw declined('No message or frame could be read from the file', { detail: detail || 'It holds none.' });
}

export const WITHOUT_FINDINGS = { samplesPayloads: true };

/** Reads a file to its end and lends it to `use`. */
export async function withFile<Result>(
  path: string,
  use: (reading: FileReading) => Result | Promise<Result>,
  { samplesPayloads = false } = {},
): Promise<Result> {
  const reading = openFile(path, tmpdir(), { logWorker: ENTRIES.logWorker, samplesPayloads });
  const onProgress = () => showProgress('Reading', reading.status.readBytes / reading.status.totalBytes);
  try {
    await reading.read({ signal: new AbortController().signal, isFinal: true, onProgress });
    showProgress();
    return await use(reading);
  } finally {
    showProgress();
    reading.close();
  }
}
