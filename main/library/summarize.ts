import type { TimeRange } from '#shared/data/time-range.ts';
import { outcomeOf } from '#shared/model/outcome.ts';
import { wallZero } from '#shared/model/wall-time.ts';
import type { Source } from '../recording/source.ts';
import type { Summary } from './recording-folder.ts';
import { runLabelsOf } from './run-labels.ts';

const RECENT_SESSIONS = 16;

/** What the library lists of a range. */
export function summarize(source: Source, range: TimeRange): Summary {
  const { fold, store } = source;
  const held = fold.sessions
    .upTo(range.toNs, RECENT_SESSIONS)
    .flatMap(({ changes }) => changes)
    .findLast(({ facts }) => facts.embodiments.length > 0)?.facts;
  return {
    world: fold.manifests.at(range.toNs)?.manifest.world.name,
    holder: held && { agent: held.agent, embodiments: held.embodiments },
    runs: runLabelsOf(source, range),
    epochMs: wallZero(fold, store.header.epochNs)?.zeroMs ?? 0,
    toNs: range.toNs,
    outcome: outcomeOf(fold, range),
    holds: [],
  };
}
