// Where a dataset's episodes come from, and which of them go in.
import type { ChosenRun, DatasetTerms } from '#shared/api/episodes.ts';
import { formatCount } from '#shared/base/format.ts';
import { ProblemError } from '#shared/base/problem.ts';
import type { Integrity } from '#shared/data/file-status.ts';
import { OUTCOME_WORDS, type Outcome } from '#shared/episodes/episode.ts';
import { ExpressionError } from '#shared/expressions/error.ts';
import { withRecording, type RecordingOptions } from '../analysis/recording.ts';
import { paced, type Pace } from '../system/time-slice.ts';
import { requireReadable } from '../recording/disk-file.ts';
import type { Source } from '../recording/source.ts';
import { nameOf, shownAddress } from '../system/file-address.ts';
import { EpisodeEdits } from './episode-edits.ts';
import { episodesIn, type FoundEpisode } from './find-episodes.ts';
import { RunInputs } from './run-inputs.ts';

interface Evidence {
  source: Source;
  evidenceId: string;
  /** Of a file that was read for this. */
  status?: Pick<Integrity, 'isComplete'>;
}

export interface DatasetSource {
  /** What messages call it, and what the dataset does, which holds no path. */
  title: string;
  name: string;
  /** Only the episodes in these. */
  runs?: ChosenRun[];
  open: <Result>(use: (evidence: Evidence) => Promise<Result>) => Promise<Result>;
}

export const openSource = (evidence: Evidence, name: string): DatasetSource => ({
  ...{ title: name, name },
  open: (use) => use(evidence),
});

export function fileSource(
  address: string,
  options: Pick<RecordingOptions, 'signal' | 'logWorker'>,
): DatasetSource {
  const title = shownAddress(address);
  const open: DatasetSource['open'] = async (use) => {
    let isRead = false;
    return withRecording(
      address,
      { ...options, samplesPayloads: true, usesTables: 'always' },
      (recording) => {
        isRead = true;
        return use(recording);
      },
    ).catch((error: unknown) => {
      if (isRead || !(error instanceof ProblemError) || error.message.includes(title)) throw error;
      throw new ProblemError({
        ...error.problem,
        title: `Cannot read ${title}`,
        detail: [`${error.message}.`, error.problem.detail ?? []].flat().join(' '),
      });
    });
  };
  return { title, name: nameOf(title), open };
}

export const runSources = (runs: ChosenRun[], signal: AbortSignal): DatasetSource[] =>
  [...new Set(runs.map(({ file }) => file))].map((file) => ({
    ...fileSource(file, { signal }),
    runs: runs.filter((run) => run.file === file),
  }));

export interface Visit extends FoundEpisode {
  /** The same for an episode that several of the files hold. */
  key: string;
}

/**
 * Goes through a source's episodes until `visit` returns true. A chosen run's verdict is its label.
 * Returns whether the source is whole.
 */
export const visitEpisodes = (
  { runs, open }: DatasetSource,
  home: string,
  signal: AbortSignal,
  visit: (found: Visit) => Promise<boolean | undefined>,
) =>
  open(async ({ source, evidenceId, status }) => {
    for await (const { run, episode } of episodesIn(
      source,
      await new EpisodeEdits(home, evidenceId).list(),
      signal,
    )) {
      const chosen = runs?.find(
        (each) => each.session === (run.ref ?? null) && each.episode === run.episode.number,
      );
      if (runs && !chosen) continue;
      if (episode.outcome === 'unlabelled' && typeof chosen?.success === 'boolean')
        episode.outcome = chosen.success ? 'success' : 'failure';
      if (await visit({ run, episode, key: `${evidenceId} ${episode.id}` })) break;
    }
    await requireReadable(source);
    return status?.isComplete ?? true;
  });

async function judge({ run, episode }: FoundEpisode, condition: string, pace: Pace): Promise<Outcome> {
  const { value } = await paced(RunInputs.of(run).evaluator.value(condition, episode, 'condition'), pace);
  const parts = [value].flat();
  return parts.includes(null) ? 'unlabelled' : parts.every(Boolean) ? 'success' : 'failure';
}

export interface Choice {
  source: DatasetSource;
  title: string;
  outcome: Outcome;
  isPartial?: boolean;
  lengthNs: number;
  /** How much its file holds before it. A clip may lack the samples that its first frames need. */
  leadNs: number;
}

const isFuller = (one: Choice, other: Choice) =>
  one.isPartial === other.isPartial ? one.leadNs > other.leadNs : !one.isPartial;

/** By key. Of an episode that several files hold, the fullest copy is taken, and a discard in any counts. */
export async function chooseEpisodes(
  sources: DatasetSource[],
  { takesAll, success }: DatasetTerms,
  { home, signal, pace }: { home: string; signal: AbortSignal; pace: Pace },
): Promise<{ chosen: Map<string, Choice>; notes: string[] }> {
  const all = new Map<string, Choice>();
  const notes = new Set<string>();
  for (const source of sources) {
    const isWhole = await visitEpisodes(source, home, signal, async (found) => {
      const { name, fromNs, toNs, isPartial } = found.episode;
      let { outcome } = found.episode;
      if (outcome === 'unlabelled' && success !== undefined)
        outcome = await judge(found, success, pace).catch((error: unknown) => {
          if (!(error instanceof ExpressionError && error.isAbsent)) throw error;
          notes.add(`The success condition has no value in ${source.title}: ${error.message}`);
          return 'unlabelled';
        });
      const known = all.get(found.key);
      const own = {
        source,
        title: `${name} of ${source.title}`,
        outcome,
        isPartial,
        lengthNs: toNs - fromNs,
        leadNs: fromNs - found.run.whole.fromNs,
      };
      const better = !known || isFuller(own, known) ? own : known;
      all.set(
        found.key,
        [known?.outcome, outcome].includes('discard') ? { ...better, outcome: 'discard' } : better,
      );
      if (pace.isDue()) await pace.rest();
      return false;
    });
    if (!isWhole) notes.add(`${source.title} is not whole, so episodes of it may be missing.`);
  }

  const taken: Outcome[] = takesAll ? ['success', 'failure', 'unlabelled'] : ['success'];
  const others = new Map<Outcome, number>();
  for (const [key, { outcome, isPartial, title }] of all) {
    if (taken.includes(outcome) && !isPartial) continue;
    all.delete(key);
    if (taken.includes(outcome)) notes.add(`Left out ${title}: the file holds only a part of it.`);
    else others.set(outcome, (others.get(outcome) ?? 0) + 1);
  }
  for (const [outcome, count] of others)
    notes.add(`Left out ${formatCount(count, 'episode')}: ${OUTCOME_WORDS[outcome].toLowerCase()}.`);
  return { chosen: all, notes: [...notes] };
}
