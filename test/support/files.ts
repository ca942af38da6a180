import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { exportSource } from '#main/analysis/exports/export-source.ts';
import { summarizeFile } from '#main/analysis/file-summary.ts';
import { Recording } from '#main/analysis/recording.ts';
import { scratchFolder } from './processes.ts';

const NEVER = new AbortController().signal;

/** Reads a recording or a log to its end, in this thread. */
export async function readWhole(path) {
  const recording = await Recording.open(path, { scratchFolder: scratchFolder() });
  const { source } = recording;
  onTestFinished(() => recording.close());
  await recording.read;
  return {
    source,
    info: summarizeFile(recording),
    query(name, args = {}, atNs = source.endNs) {
      for (;;) {
        const answer = recording.queries.ask(name, args, atNs);
        if (answer?.isComplete !== false) return answer;
      }
    },
    async export(format, { markers = [], signal = NEVER, ...request } = {}) {
      const { path = join(scratchFolder(), 'out') } = request;
      const subject = recording.subject(markers);
      return { path, notes: await exportSource(subject, { format, path, ...request }, signal, () => {}) };
    },
  };
}
