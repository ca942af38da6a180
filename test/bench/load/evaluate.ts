// Times expressions whose columns are cached, against loops written for each. Prints the times as JSON.
import { strict as assert } from 'node:assert';
import { Evaluator } from '#shared/expressions/evaluator.ts';
import { finish } from '#shared/expressions/feed.ts';
import { countAtMost } from '#shared/tables/table.ts';

const SAMPLES = 1_000_000;
const ROUNDS = 15;

function channel(length, periodNs, phase) {
  const times = Float64Array.from({ length }, (_, at) => (at + 1) * periodNs);
  const [x, y, z] = [0, 1, 2].map((axis) => times.map((timeNs) => Math.sin(timeNs / 1e9 + axis + phase)));
  const countUpTo = (timeNs) => countAtMost(length, (at) => times[at], timeNs);
  function* read(from, to) {
    for (let at = from; at < Math.min(to, length); at++)
      yield {
        timeNs: times[at],
        plotNs: times[at],
        clockNs: times[at],
        json: { p_m: [x[at], y[at], z[at]] },
      };
  }
  const feed = {
    firstIndex: 0,
    length,
    countUpTo,
    latestAt: (timeNs) => Math.max(0, countUpTo(timeNs) - 1),
    read,
  };
  return { times, x, y, z, feed };
}

const [tool, goal] = [channel(SAMPLES, 1e6, 0), channel(SAMPLES / 10, 1e7, 0.1)];

const LOOPS = {
  'max(norm(tool.p_m))'() {
    const { x, y, z } = tool;
    let most = -Infinity;
    for (let at = 0; at < SAMPLES; at++) {
      const length = Math.sqrt(x[at] * x[at] + y[at] * y[at] + z[at] * z[at]);
      if (length > most) most = length;
    }
    return most;
  },
  'rms(norm(tool.p_m - goal.p_m))'() {
    const [{ x, y, z, times }, other] = [tool, goal];
    let [sum, count, latest] = [0, 0, -1];
    for (let at = 0; at < SAMPLES; at++) {
      while (latest + 1 < other.times.length && other.times[latest + 1] <= times[at]) latest += 1;
      if (latest < 0) continue;
      const dx = x[at] - other.x[latest];
      const dy = y[at] - other.y[latest];
      const dz = z[at] - other.z[latest];
      sum += dx * dx + dy * dy + dz * dz;
      count += 1;
    }
    return Math.sqrt(sum / count);
  },
  'count(abs(rate(tool.p_m[0])) > 0.5 && tool.p_m[2] < 0)'() {
    const { x, z, times } = tool;
    let count = 0;
    for (let at = 1; at < SAMPLES; at++)
      if (Math.abs(((x[at] - x[at - 1]) * 1e9) / (times[at] - times[at - 1])) > 0.5 && z[at] < 0) count += 1;
    return count;
  },
};

const channels = { tool, goal };
const evaluator = new Evaluator({
  endNs: 2e12,
  channelIds: Object.keys(channels),
  channel: (id) => channels[id].feed,
  plotNsAt: (timeNs) => timeNs,
});

function timed(work, times) {
  const startMs = performance.now();
  const result = work();
  times.push(performance.now() - startMs);
  return result;
}

const results = Object.entries(LOOPS).map(([text, loop]) => {
  const [ours, baseline] = [[], []];
  const evaluate = () => finish(evaluator.value(text)).value;
  evaluate();
  for (let round = 0; round < ROUNDS; round++)
    assert(Math.abs(timed(evaluate, ours) - timed(loop, baseline)) < 1e-9);
  return { text, ours, baseline };
});
console.log(JSON.stringify(results));
