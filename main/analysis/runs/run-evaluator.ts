import { MIB } from '#shared/base/limits.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import type { ChannelFeed, Feed } from '#shared/expressions/feed.ts';
import { channelRange } from '../queries/episodes.ts';
import { channelFeeds, feedOf } from '../queries/feed.ts';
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
  return {
    endNs: episode.toNs,
    channelIds: whole.channelIds,
    channel(id) {
      const range = channelRange(episode, id);
      // A channel may be the world's own in one run of a source, and a copy from a gripper's session in another.
      for (const channel of channelFeeds(run.source, id)) {
        const within = channelWithin(channel, range);
        if (within) return within;
      }
      return undefined;
    },
    plotNsAt: (timeNs) => (timeNs <= episode.fromNs ? startPlotNs(run) : whole.plotNsAt(timeNs)),
  };
}

export const runEvaluator = (run: FileRun, feed = runFeed(run)) => new Evaluator(feed, CACHE_BYTES);
