import { MIB } from '#shared/base/limits.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import type { ChannelFeed, Feed } from '#shared/expressions/feed.ts';
import { copyOf, feedOf } from '../queries/feed.ts';
import { startPlotNs, type FileRun } from './file-runs.ts';

/** Several files are read at once, and each run is gone through only a few times. */
const CACHE_BYTES = 32 * MIB;

function channelWithin(channel: ChannelFeed, { fromNs, toNs }: TimeRange): ChannelFeed | undefined {
  const firstIndex = Math.max(channel.firstIndex, channel.countUpTo(fromNs - 1));
  const length = channel.countUpTo(toNs);
  if (length <= firstIndex) return undefined;
  return {
    ...{ schema: channel.schema, firstIndex, length },
    countUpTo: (timeNs) => (timeNs >= toNs ? length : Math.max(firstIndex, channel.countUpTo(timeNs))),
    latestAt: (timeNs) => Math.max(firstIndex, channel.latestAt(Math.min(timeNs, toNs))),
    read: (from, to, withValues) => channel.read(from, Math.min(to, length), withValues),
  };
}

/** It has only the run's own frames, so that no channel's latest value is one from before the reset. */
export function runFeed(run: FileRun): Feed {
  const [whole, { episode }] = [feedOf(run.source), run];
  const rangeOf = (id: string) => ({
    fromNs: Math.max(episode.fromNs, (episode.oldUntilNs?.get(id) ?? -Infinity) + 1),
    toNs: episode.toNs,
  });
  return {
    endNs: episode.toNs,
    channelIds: whole.channelIds,
    channel(id) {
      const within = (channel: ChannelFeed | undefined) => channel && channelWithin(channel, rangeOf(id));
      return within(whole.channel(id)) ?? within(copyOf(run.source, id));
    },
    plotNsAt: (timeNs) => (timeNs <= episode.fromNs ? startPlotNs(run) : whole.plotNsAt(timeNs)),
  };
}

export const runEvaluator = (run: FileRun, feed = runFeed(run)) => new Evaluator(feed, CACHE_BYTES);
