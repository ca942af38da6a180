// A source's episodes: those that an operator marked, the ranges that the user cut, and the runs that have neither.
import type { TimeRange } from '#shared/data/time-range.ts';
import { CUT, markedId, type Episode, type EpisodeEdit } from '#shared/episodes/episode.ts';
import { fileRuns, type FileRun } from '../analysis/runs/file-runs.ts';
import type { Source } from '../recording/source.ts';

export interface FoundEpisode {
  episode: Episode;
  /** The run that it lies in, whose source is open until an episode of another is asked for. */
  run: FileRun;
}

type Original = Pick<Episode, 'id' | 'name' | 'number' | 'whole' | 'outcome'>;

const within = ({ fromNs, toNs }: TimeRange, bounds: TimeRange): TimeRange => {
  const clamp = (timeNs: number) => Math.max(bounds.fromNs, Math.min(bounds.toNs, timeNs));
  return { fromNs: clamp(fromNs), toNs: clamp(toNs) };
};

/** One that spans a reset belongs to the run in which its middle lies. */
function liesIn({ whole: source, outerRange }: FileRun, range: TimeRange): boolean {
  const { fromNs, toNs } = within(range, { fromNs: source.fromNs, toNs: source.endNs });
  const middleNs = Math.floor((fromNs + toNs) / 2);
  return fromNs < toNs && middleNs >= outerRange.fromNs && middleNs <= outerRange.toNs;
}

/** What an agent sends once it has been taken over moves nothing, so its run's episode ends there. */
function untilTakenOver({ session, episode: { fromNs, toNs } }: FileRun): TimeRange {
  const held = session?.factsAt(fromNs)?.embodiments.length ?? 0;
  const loss = session?.changes.find(
    ({ timeNs, facts }) => timeNs > fromNs && facts.embodiments.length < held,
  );
  return { fromNs, toNs: Math.min(toNs, loss?.timeNs ?? Infinity) };
}

function markedIn(run: FileRun): Original[] {
  const { episodes } = run.source.fold.operator;
  const { fromNs, toNs } = run.outerRange;
  return [episodes.at(fromNs) ?? [], [...episodes.between(fromNs, toNs)]]
    .flat()
    .flatMap(({ number, ending: outcome, ...whole }) =>
      outcome && liesIn(run, whole)
        ? { id: markedId(whole.fromNs), name: `Episode ${number}`, number, whole, outcome }
        : [],
    );
}

function cutIn(run: FileRun, byId: Map<string, EpisodeEdit[]>): Original[] {
  return [...byId]
    .filter(([id]) => id.startsWith(CUT))
    .flatMap(([id, [{ session = run.session?.id, fromNs = 0, toNs = 0 } = {}]], at) =>
      session === run.session?.id && liesIn(run, { fromNs, toNs })
        ? { id, name: `Range ${at + 1}`, whole: { fromNs, toNs }, outcome: 'unlabelled' as const }
        : [],
    );
}

function edited(run: FileRun, original: Original, edits: EpisodeEdit[] = []): Episode {
  const last = <Key extends keyof EpisodeEdit>(key: Key) =>
    edits.findLast((edit) => edit[key] !== undefined)?.[key];
  const { whole } = original;
  const wanted = within({ fromNs: last('fromNs') ?? whole.fromNs, toNs: last('toNs') ?? whole.toNs }, whole);
  const range = within(wanted, run.episode);
  return {
    ...original,
    ...range,
    whole: within(whole, run.episode),
    outcome: last('outcome') ?? original.outcome,
    task: last('task') || (run.session?.factsAt(range.toNs)?.task ?? undefined),
    isPartial: wanted.fromNs < run.whole.fromNs || wanted.toNs > run.whole.endNs || undefined,
  };
}

export async function* episodesIn(
  source: Source,
  edits: EpisodeEdit[],
  signal: AbortSignal,
): AsyncGenerator<FoundEpisode> {
  const byId = new Map<string, EpisodeEdit[]>();
  for (const edit of edits) byId.set(edit.id, [...(byId.get(edit.id) ?? []), edit]);
  const seen = new Set<string>();
  let runs = 0;
  for await (const run of fileRuns(source, signal)) {
    const { fold } = run.source;
    const { fromNs, toNs } = run.episode;
    const originals = [...markedIn(run), ...cutIn(run, byId)];
    const id = `run-${fromNs}`;
    const hasActed = !run.session || !fold.actions.viewsDuring(fromNs, toNs, toNs).next().done;
    // What an operator does between demonstrations is no episode.
    const isBare = originals.length === 0 && hasActed && fold.operator.episodes.length === 0;
    runs += 1;
    if ((isBare && !run.session?.facts.isShadow) || byId.has(id))
      originals.push({ id, name: `Run ${runs}`, whole: untilTakenOver(run), outcome: 'unlabelled' });
    for (const original of originals.sort((a, b) => a.whole.fromNs - b.whole.fromNs)) {
      if (!seen.has(original.id)) yield { run, episode: edited(run, original, byId.get(original.id)) };
      seen.add(original.id);
    }
  }
}
