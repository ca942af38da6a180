// What is known of a run without any expression.
import { hash } from 'node:crypto';
import { truncate } from '#shared/base/format.ts';
import { ALL_CLEAR } from '#shared/data/records.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Fold } from '#shared/model/fold.ts';
import { wallZero } from '#shared/model/wall-time.ts';
import { usageOf } from '#shared/reasoning/thought.ts';
import { RUN_LIMITS, type Run, type RunOutcome } from '#shared/runs/run.ts';
import { percentile } from '#shared/expressions/aggregates.ts';
import { agentVersionOf } from '../queries/episodes.ts';
import { startPlotNs, type FileRun } from './file-runs.ts';

export type RunFacts = Omit<
  Run,
  'file' | 'tags' | 'success' | 'metrics' | 'metric_times_s' | 'worst_s' | 'problems'
>;

const label = (text: string | undefined) =>
  text === undefined ? null : truncate(text, RUN_LIMITS.textCharacters);

/** Each kind of finding counts once, however often it came. */
function findingsOf({ whole: { fold }, session, outerRange }: FileRun): Run['findings'] {
  const counts = { errors: 0, warnings: 0 };
  for (const { id, isError } of fold.findings.spansDuring(outerRange)) {
    const isOwn = fold.findings.groupAt(id, 0)?.session?.openedNs === session?.openedNs;
    const foundNs = fold.findings.occurrenceAfter(id, outerRange.fromNs - 1) ?? Infinity;
    if (isOwn && foundNs <= outerRange.toNs) counts[isError ? 'errors' : 'warnings'] += 1;
  }
  return counts;
}

function basisAgeOf({ source, session, episode }: FileRun): Run['basis_age_ms'] {
  if (session?.facts.mode !== 'streaming') return null;
  const ages: number[] = [];
  for (const { basisAgeNs } of source.fold.actions.submittedDuring(episode.fromNs, episode.toNs))
    if (basisAgeNs !== undefined) ages.push(basisAgeNs / 1e6);
  const sorted = Float64Array.from(ages).sort();
  return ages.length > 0 ? { median: percentile(sorted, 0.5), max: percentile(sorted, 1) } : null;
}

/** What people did to it: e-stops, takeovers, spells of driving, denials, and what a tap injected or held. */
function interventionsIn({ events, operator }: Fold, range: TimeRange): number {
  const [afterNs, { toNs }] = [range.fromNs - 1, range];
  const { eStops, takeovers } = events.countsDuring(range);
  let count = eStops + takeovers + operator.drives.countUpTo(toNs) - operator.drives.countUpTo(afterNs);
  for (const { decision } of operator.decisions.between(afterNs, toNs)) count += Number(decision === 'deny');
  for (const { event, detail } of events.all.between(afterNs, toNs))
    count += Number(event === 'intervention' && detail?.action !== ALL_CLEAR);
  return count;
}

function outcomeOf(
  { source: { fold, endNs }, session, episode, outerRange }: FileRun,
  failed: number,
): RunOutcome {
  if (!session) return 'unknown';
  if (session.facts.isShadow) return 'shadow';
  const isLast = outerRange.toNs >= Math.min(endNs, session.lastNs);
  if (fold.events.countsDuring(episode).eStops > 0) return 'e_stop';
  if (isLast && session.facts.state === 'lost') return 'lost';
  if (failed > 0) return 'failed';
  // Nothing more is heard of the actions that a session still has at its end.
  return isLast && (session.isOpen || fold.actions.openCountAt(episode.toNs - 1) > 0)
    ? 'unfinished'
    : 'completed';
}

export function usageMetrics({ source, episode, outerRange }: FileRun): Run['metrics'] {
  // An agent may think before it opens its session.
  const fromNs = episode.number === 1 ? -Infinity : outerRange.fromNs;
  const { calls, inputTokens, outputTokens, modelNs } = usageOf(
    source.fold.reasoning.endedIn({ ...outerRange, fromNs }),
  );
  return calls > 0 ? { input_tokens: inputTokens, output_tokens: outputTokens, model_s: modelNs / 1e9 } : {};
}

export function runFacts(run: FileRun, evidenceId: string): RunFacts {
  const { source, session, ref, episode } = run;
  const [{ fold, store }, { fromNs, toNs }] = [source, episode];
  const { failed } = fold.actions.countsDuring(episode);
  const wall = wallZero(fold, store.header.epochNs);
  return {
    id: hash('sha256', JSON.stringify([evidenceId, session?.openedNs, fromNs])).slice(0, 16),
    session: ref ?? null,
    episode: episode.number,
    agent: { name: label(session?.facts.agent), version: label(session && agentVersionOf(source, session)) },
    world: label(session && fold.manifests.at(session.openedNs)?.manifest.world.name),
    seed: episode.seed ?? null,
    task: label(episode.task),
    started_at: wall ? new Date(wall.zeroMs + fromNs / 1e6).toISOString() : null,
    from_s: fromNs / 1e9,
    to_s: toNs / 1e9,
    length_s: Math.max(0, (session?.plotNsAt(toNs) ?? toNs) - startPlotNs(run)) / 1e9,
    outcome: outcomeOf(run, failed),
    actions: fold.actions.countAt(toNs) - fold.actions.countAt(fromNs - 1),
    failed_actions: failed,
    findings: findingsOf(run),
    basis_age_ms: basisAgeOf(run),
    interventions: interventionsIn(fold, episode),
  };
}
