import { Evaluator } from '#shared/expressions/evaluator.ts';
import { finish } from '#shared/expressions/feed.ts';

/** Frames in memory. Each is `[channel, captured at (s), payload, arrived at (s)?]`; without that it arrives in its turn. */
export function memoryFeed(frames = [], schemas = {}) {
  const channels = new Map();
  const feed = {
    endNs: 0,
    reads: 0,
    get channelIds() {
      return [...new Set([...channels.keys(), ...Object.keys(schemas)])];
    },
    plotNsAt: (timeNs) => timeNs,
    add(id, seconds, json, arrived = seconds) {
      const clockNs = Math.round(seconds * 1e9);
      feed.endNs = Math.max(feed.endNs + 1, Math.round(arrived * 1e9));
      if (!channels.has(id)) channels.set(id, []);
      channels.get(id).push({ timeNs: feed.endNs, clockNs, plotNs: json === 'delta' ? NaN : clockNs, json });
    },
    channel(id) {
      const samples = channels.get(id);
      const countUpTo = (timeNs) => samples.findLastIndex((sample) => sample.timeNs <= timeNs) + 1;
      return (
        samples && {
          schema: schemas[id],
          firstIndex: 0,
          get length() {
            return samples.length;
          },
          countUpTo,
          latestAt: (timeNs) =>
            Math.max(
              0,
              samples.findLastIndex((sample) => sample.timeNs <= timeNs && sample.json !== 'delta'),
            ),
          *read(from, to, withValues) {
            for (const sample of samples.slice(from, to)) {
              if (withValues) feed.reads += 1;
              yield sample;
            }
          },
        }
      );
    },
  };
  for (const frame of frames) feed.add(...frame);
  return feed;
}

/** Every sample of an expression: a value each, or an array for a vector. */
export function samplesOf(feed, text, range?) {
  const sampled = finish(new Evaluator(feed).sampled(text, range));
  const all = [];
  for (const rows of sampled.series().read())
    for (let row = 0; row < (rows?.count ?? 0); row++) {
      const values = rows.columns.map((column) => sampled.decode(column[row]));
      all.push(sampled.elements ? values : values[0]);
    }
  return all;
}
