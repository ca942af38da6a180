// What is wrong with an episode, as the rows that a dataset would hold of it show.
import { DEFAULT_MAX_GAP_S } from '#shared/api/episodes.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { EpisodeReview } from '#shared/episodes/episode.ts';
import { stillOf, stillUrl } from '../analysis/exports/stills.ts';
import { latestFrame } from '../analysis/queries/frames.ts';
import { startPlotNs } from '../analysis/runs/file-runs.ts';
import type { Pace } from '../system/time-slice.ts';
import { episodeTable, type EpisodeTable } from './episode-table.ts';
import type { FoundEpisode } from './find-episodes.ts';
import { proposeFeatures } from './propose-features.ts';
import { RunInputs } from './run-inputs.ts';

/** The state stands still while no element moves by more than this share of its range in a second. */
const STILL_SHARE_PER_S = 0.02;
/** What is kept of an idle end, and the least that is worth trimming besides. */
const MARGIN_S = 0.25;
/** A jerk is a swing by this share of the action's widest range, and back, within `JERK_S`. */
const JERK_SHARE = 0.5;
const JERK_S = 0.25;

const rangeOf = (column: Float32Array) =>
  column.reduce((a, b) => Math.max(a, b)) - column.reduce((a, b) => Math.min(a, b));

/** Clears each stretch of flags that is shorter than `least`. */
function lasting(flags: boolean[], least: number): boolean[] {
  const kept = [...flags];
  for (let [from, at] = [0, 0]; at <= flags.length; at++) {
    if (flags[at]) continue;
    if (at - from < least) kept.fill(false, from, at);
    from = at + 1;
  }
  return kept;
}

/** A frame is idle if its action is all zeros, or stays as it was while the state stands still. */
function idleFrames({ length, state, action }: EpisodeTable, fps: number): boolean[] {
  const allowed = state.columns.map((column) => (rangeOf(column) * STILL_SHARE_PER_S) / fps);
  const isZero = (frame: number) => action.columns.every((column) => column[frame] === 0);
  const seemIdle = Array.from({ length }, (_, frame) => {
    const [at, before] = frame === 0 ? [Math.min(1, length - 1), 0] : [frame, frame - 1];
    const change = (column: Float32Array) => Math.abs((column[at] ?? 0) - (column[before] ?? 0));
    const isKept = (column: Float32Array) => change(column) === 0;
    return (
      isZero(frame) ||
      (action.columns.every(isKept) &&
        state.columns.every((column, row) => change(column) <= (allowed[row] ?? 0)))
    );
  });
  // A frame repeats the state before it whenever no sample came between them.
  return lasting(seemIdle, DEFAULT_MAX_GAP_S * fps).map((isIdle, frame) => isIdle || isZero(frame));
}

function countJerks({ length, action: { columns } }: EpisodeTable, fps: number): number {
  const least = JERK_SHARE * Math.max(...columns.map(rangeOf));
  const reach = Math.max(1, Math.round((JERK_S * fps) / 2));
  let count = 0;
  for (let frame = reach; frame < length - reach; frame++) {
    const isPeak = columns.some((column) => {
      const [before = 0, now = 0, after = 0] = [-reach, 0, reach].map((by) => column[frame + by]);
      return (
        (now - before) * (now - after) > 0 && Math.min(Math.abs(now - before), Math.abs(now - after)) > least
      );
    });
    if (isPeak) [count, frame] = [count + 1, frame + 2 * reach];
  }
  return count;
}

function thumbnailOf({ run: { source }, episode: { toNs } }: FoundEpisode, id: string | undefined) {
  const channel = id === undefined ? undefined : source.fold.channelAt(id, toNs);
  const view = channel && latestFrame(source, { channel: channel.id }, toNs);
  try {
    return typeof view === 'object' && channel
      ? stillUrl(stillOf(source, channel, view.timeNs, view.frame.payload))
      : undefined;
  } catch {
    return undefined;
  }
}

export async function reviewEpisode(found: FoundEpisode, pace: Pace): Promise<EpisodeReview> {
  const { run, episode } = found;
  const inputs = RunInputs.of(run);
  const { proposed, fps } = proposeFeatures(inputs);
  const review: EpisodeReview = {
    ...{ stale: 0, clamped: 0, idle: 0, driven: 0, jerks: 0 },
    lengthS: (startPlotNs(run, episode.toNs) - startPlotNs(run, episode.fromNs)) / 1e9,
    thumbnail: thumbnailOf(found, proposed.cameras[0]),
  };
  const table = await episodeTable(
    inputs,
    episode,
    proposed,
    { fps, maxGapS: DEFAULT_MAX_GAP_S },
    pace,
  ).catch((error: unknown) => void (review.fault = messageOf(error)));
  if (!table) return review;

  const { length, timesNs } = table;
  const [idle, margin] = [idleFrames(table, fps), Math.ceil(MARGIN_S * fps)];
  const shareOf = (flags: boolean[]) => flags.filter(Boolean).length / length;
  const [first, last] = [idle.indexOf(false), idle.lastIndexOf(false)];
  const fromNs = first >= 2 * margin ? timesNs[first - margin] : undefined;
  const toNs = last >= 0 && last + 2 * margin < length ? timesNs[last + margin] : undefined;
  return {
    ...review,
    ...{ stale: table.stale / length, clamped: table.clamped / length },
    ...{ idle: shareOf(idle), driven: shareOf(table.isDriven), jerks: countJerks(table, fps) },
    active:
      (fromNs ?? toNs) === undefined
        ? undefined
        : { fromNs: fromNs ?? episode.fromNs, toNs: toNs ?? episode.toNs },
  };
}
