import { ProblemError } from '#shared/base/problem.ts';
import { isRobotTopic } from '#shared/model/topics.ts';
import { Source } from '../../recording/source.ts';
import type { Exporter } from './export-run.ts';

/** A reader holds one chunk of each topic at a time, and can show nothing of a chunk before it has read it all. */
const LONGEST_CHUNK_NS = 5e9;

/** A recording of the range, byte for byte, after the few earlier records that it cannot be understood without. */
export const writeClip: Exporter = async (run, path) => {
  const { source, range, markers } = run;
  const { epochNs, toNs, originalChain } = source.store.header;
  const { file } = run.subject;
  const clip = new Source(
    {
      id: run.subject.evidenceId,
      epochNs,
      fromNs: range.fromNs,
      markers,
      toNs: range.toNs < source.endNs ? range.toNs : toNs,
      originalChain: file && file.format !== 'mcap' ? file.chain : originalChain,
      gaps: run.gaps,
    },
    { file: path },
  );
  const { store } = clip;
  store.mayCompress = true;
  try {
    for (const record of run.context(range.toNs)) clip.append(record);
    let flushedNs = -Infinity;
    for await (const record of run.records(source.store.tracks.filter(({ topic }) => !isRobotTopic(topic)))) {
      if (store.problem) break;
      if (record.timeNs - flushedNs > LONGEST_CHUNK_NS) {
        store.flush();
        flushedNs = record.timeNs;
      }
      clip.append(record);
    }
    for (const entry of await run.robotEntries())
      clip.append({ encoding: 'json', timeNs: clip.endNs + 1, bytes: Buffer.from(JSON.stringify(entry)) });
    await clip.finish(() => !run.signal.aborted);
  } finally {
    clip.close();
  }
  if (store.problem) throw new ProblemError({ ...store.problem, title: 'The clip could not be written' });
};
