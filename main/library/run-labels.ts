import { truncate } from '#shared/base/format.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { RunLabels } from '#shared/model/run-labels.ts';
import { agentVersionOf, openingSeedOf, resetSeedsOf } from '../analysis/queries/episodes.ts';
import type { Source } from '../recording/source.ts';

const MOST_VERSIONS = 4;
const LABEL_CHARACTERS = 120;

/** A recording that grows is summarized again and again, so only what it has gained is read. */
const known = new WeakMap<Source, { labels: RunLabels; agent?: string; fromNs: number; toNs: number }>();

export function runLabelsOf(source: Source, { fromNs, toNs }: TimeRange): RunLabels {
  const before = known.get(source);
  const isContinued = before !== undefined && before.fromNs <= fromNs && before.toNs <= toNs;
  let { versions, seeds, task }: RunLabels = isContinued ? before.labels : { versions: [] };
  let agent = isContinued ? before.agent : undefined;
  const gained = { fromNs: isContinued ? before.toNs + 1 : fromNs, toNs };
  for (const session of source.fold.sessions.during(gained)) {
    if (session.factsAt(session.openedNs)?.embodiments.length === 0) continue;
    if (agent !== session.facts.agent) [agent, versions] = [session.facts.agent, []];
    const isNew = !isContinued || session.openedNs >= gained.fromNs;
    const version = isNew ? agentVersionOf(source, session) : undefined;
    if (version)
      versions = [...new Set([...versions, truncate(version, LABEL_CHARACTERS)])].slice(-MOST_VERSIONS);
    const own = { fromNs: Math.max(gained.fromNs, session.openedNs), toNs: Math.min(toNs, session.lastNs) };
    const opening = isNew ? openingSeedOf(source, session) : undefined;
    for (const seed of [opening ?? [], resetSeedsOf(source, session, own)].flat())
      seeds = { least: Math.min(seed, seeds?.least ?? seed), most: Math.max(seed, seeds?.most ?? seed) };
    task = session.factsAt(toNs)?.task ?? task;
  }
  const labels = { versions, seeds, task: task && truncate(task, LABEL_CHARACTERS) };
  known.set(source, { labels, agent, fromNs, toNs });
  return labels;
}
