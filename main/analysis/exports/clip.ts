import { ProblemError } from '#shared/base/problem.ts';
import { isCompanionTopic, isWireTopic, REASONING_TOPICS } from '#shared/model/topics.ts';
import { Source } from '../../recording/source.ts';
import type { Exporter } from './export-run.ts';
import { reasoningRecords, takesReasoning } from './reasoning.ts';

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
    const notes = source.store.track(REASONING_TOPICS.note_values);
    const tracks = source.store.tracks.filter(
      (track) =>
        isWireTopic(track.topic) || isCompanionTopic(track.topic) || (track === notes && takesReasoning(run)),
    );
    const spans = reasoningRecords(run);
    let span = spans.next().value;
    // A span that came before the range or after it takes the next free time. It has its own times in it.
    const addSpansBefore = (timeNs: number) => {
      for (; span && span.timeNs < timeNs; span = spans.next().value)
        clip.append({
          ...span,
          timeNs: span.timeNs >= range.fromNs && span.timeNs <= range.toNs ? span.timeNs : clip.endNs + 1,
        });
    };
    for await (const record of run.records(tracks)) {
      addSpansBefore(record.timeNs);
      if (store.problem) break;
      if (record.timeNs - flushedNs > LONGEST_CHUNK_NS) {
        store.flush();
        flushedNs = record.timeNs;
      }
      clip.append(record);
    }
    addSpansBefore(Infinity);
    for (const entry of await run.robotEntries())
      clip.append({ encoding: 'json', timeNs: clip.endNs + 1, bytes: Buffer.from(JSON.stringify(entry)) });
    await clip.finish(() => !run.signal.aborted);
  } finally {
    clip.close();
  }
  if (store.problem) throw new ProblemError({ ...store.problem, title: 'The clip could not be written' });
};
