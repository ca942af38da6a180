import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PageStore } from '#main/recording/page-store.ts';
import { memoryFeed, samplesOf } from '#test/support/feeds.ts';
import { Tables } from '../tables/tables.ts';
import { Evaluator } from './evaluator.ts';
import { finish } from './feed.ts';
import { Spans } from './spans.ts';

test('frames of one tick meet, whichever came first, and a reset that repeats a stamp mixes nothing', () => {
  for (const order of [
    ['a', 'b'],
    ['b', 'a'],
  ]) {
    const ticks = [0, 1, 2, 2, 3].flatMap((seconds, step) => order.map((id) => [id, seconds, { step }]));
    expect(samplesOf(memoryFeed(ticks), '[a.step, b.step]')).toEqual(
      [0, 1, 2, 3, 4].map((step) => [step, step]),
    );
  }
});

test('a frame that is over a second late, overtaken, or a delta is not the latest', () => {
  const feed = memoryFeed([
    ['b', 0, { y: 0 }],
    ['a', 1, { x: 0 }],
    ['b', 0.9, { y: 1 }, 2.5],
    ['b', 2.6, { y: 2 }],
    ['b', 2.55, { y: 3 }, 2.7],
    ['b', 2.8, 'delta'],
    ['a', 2.9, 'delta'],
    ['a', 3, { x: 0 }],
  ]);
  expect(samplesOf(feed, 'a.x + b.y')).toEqual([0, 2]);
});

/** Two channels over several blocks, at different rates and latencies. */
const sessions = fc
  .record({
    periods: fc.tuple(fc.constantFrom(1, 2, 7, 2500), fc.constantFrom(1, 2, 7, 2500)),
    latencies: fc.tuple(fc.constantFrom(0, 3, 400), fc.constantFrom(0, 3, 400)),
    cuts: fc.array(fc.nat(6000), { maxLength: 6 }),
  })
  .map(({ periods, latencies, cuts }) => ({
    cuts: new Set(cuts),
    frames: ['a', 'b']
      .flatMap((id, which) =>
        Array.from({ length: Math.ceil(3300 / periods[which]) }, (_, at) => {
          const ms = at * periods[which];
          return [id, ms / 1000, { x: Math.sin(ms / (90 + 50 * which)) }, (ms + latencies[which]) / 1000];
        }),
      )
      .sort((one, other) => one[3] - other[3]),
  }));

test('a join equals the plain search for each sample', () => {
  fc.assert(
    fc.property(sessions, ({ frames }) => {
      const [a, b] = ['a', 'b'].map((id) => frames.filter((frame) => frame[0] === id));
      const expected = a.map(([, seconds, { x }]) => x - b.findLast((frame) => frame[1] <= seconds)[2].x);
      expect(samplesOf(memoryFeed(frames), 'a.x - b.x')).toEqual(expected);
    }),
    { seed: 21, numRuns: 20 },
  );
});

test('a condition that is followed live ends as it reads from the recording, and a final span never changes', () => {
  const spansOf = (feed) => {
    const series = finish(
      new Evaluator(feed).series('held(smooth(a.x - b.x, 0.02) > 0.1, 0.01) || rate(b.x) > 7'),
    );
    const spans = new Spans(series, new Tables(new PageStore()).table('changes', 'timeNs'));
    return () => {
      finish(spans.catchUp());
      const all = Array.from({ length: spans.count }, (_, at) => spans.at(at));
      return { all, starts: all.slice(0, spans.settledCount).map(({ fromNs }) => fromNs) };
    };
  };
  let found = 0;
  fc.assert(
    fc.property(sessions, ({ frames, cuts }) => {
      const recorded = spansOf(memoryFeed(frames))().all;
      const feed = memoryFeed();
      let live;
      frames.forEach((frame, at) => {
        feed.add(...frame);
        if (feed.channelIds.length < 2 || !(cuts.has(at) || at % 997 === 0)) return;
        const { starts } = (live ??= spansOf(feed))();
        expect(starts).toEqual(recorded.slice(0, starts.length).map(({ fromNs }) => fromNs));
      });
      expect((live ?? spansOf(feed))().all).toEqual(recorded);
      found += recorded.length;
    }),
    { seed: 21, numRuns: 30 },
  );
  expect(found).toBeGreaterThan(50);
});

test('reading from the middle gives what reading from the start does', () => {
  const feed = memoryFeed(
    Array.from({ length: 5000 }, (_, at) => [at % 4 ? 'a' : 'b', at / 100, { x: at % 17 }]),
  );
  const text = 'smooth(a.x + rate(b.x), 3)';
  const [whole, series] = [samplesOf(feed, text), finish(new Evaluator(feed, 1e5).series(text))];
  for (const from of [3000, 1024, 2047, 5]) {
    const part = [];
    for (const rows of series.read(from, from + 30))
      if (rows) part.push(...rows.columns[0].subarray(0, rows.count));
    expect(part).toEqual(whole.slice(from, from + 30));
  }
});
