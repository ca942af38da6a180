import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { exportSource } from '#main/analysis/exports/export-source.ts';
import { summarizeFile } from '#main/analysis/file-summary.ts';
import { openFile } from '#main/sources/file/open-file.ts';
import { createAnswers } from '#main/analysis/queries/answers.ts';
import { scratchFolder } from './processes.ts';

const NEVER = new AbortController().signal;

/** Reads a recording or a log to its end, in this thread. */
export async function readWhole(path) {
  const reading = openFile(path, scratchFolder());
  const { source } = reading;
  onTestFinished(() => source.store.close());
  await reading.read({ signal: NEVER, isFinal: true, onProgress() {} });
  const answers = createAnswers(source);
  return {
    source,
    info: summarizeFile(reading),
    query(name, args = {}, atNs = source.endNs) {
      for (;;) {
        const answer = answers[name](args, atNs);
        if (answer?.isComplete !== false) return answer;
      }
    },
    async export(format, { markers = [], signal = NEVER, ...request } = {}) {
      const { path = join(scratchFolder(), 'out') } = request;
      const subject = {
        source,
        markers,
        evidenceId: reading.evidenceId,
        paths: reading.paths,
        file: reading.status,
      };
      return { path, notes: await exportSource(subject, { format, path, ...request }, signal, () => {}) };
    },
  };
}
