import { expect, test } from 'vitest';
import { KEYFRAME, RESYNC } from '#shared/awp/frames.ts';
import { ManualClock } from '#test/support/manual-clock.ts';
import { Reception } from './reception.ts';

const MS = 1e6;
const frame = (seq, more) => ({ channel_id: 1, seq, ts_mono_ns: 0, flags: KEYFRAME, ...more });

function synchronised(offsetNs = 0) {
  const clock = new ManualClock();
  const reception = new Reception(clock);
  reception.offset.add({ offsetNs, rttNs: 7 });
  return { clock, reception };
}

test.for([
  ['streaming', { ts_send_ns: 0 }],
  ['lockstep', { tick: 0 }],
])('in %s, a gap is loss (AWP-DAT-001) unless a resync follows it (AWP-DAT-009)', ([, stamp]) => {
  const { reception } = synchronised();
  for (const seq of [5, 6, 10]) reception.accept(frame(seq, stamp), 1);
  expect(reception.takeReport([1]).channels[1]).toMatchObject({ frames: 3, gaps: 3 });
  reception.accept(frame(20, { ...stamp, flags: KEYFRAME | RESYNC }), 1);
  reception.accept(frame(21, stamp), 1);
  expect(reception.takeReport([1]).channels[1]).toMatchObject({ frames: 2, gaps: 0 });
});

test('drops an old frame only if it came on another connection, and starts a reused id afresh', () => {
  const { reception } = synchronised();
  const accept = (seq, connection) => reception.accept(frame(seq), connection);
  expect([accept(5, 2), accept(5, 1), accept(4, 2)]).toEqual([true, false, true]);
  reception.forget(1);
  expect(accept(1, 1)).toBe(true);
});

test('reports staleness through the offset, jitter and decision latency', async () => {
  const { clock, reception } = synchronised(1000 * MS);
  // Captured every 10 ms, and 2, 6 and 3 ms on the way.
  for (const [index, arrivalMs] of [2, 16, 23].entries()) {
    await clock.advance(arrivalMs - clock.nowNs() / MS);
    const stampNs = (1000 + 10 * index) * MS;
    reception.accept(frame(index, { ts_mono_ns: stampNs, ts_send_ns: stampNs }), 1);
  }
  await clock.advance(7);
  reception.decided(1010 * MS);
  reception.decided(12_345);

  expect(reception.takeReport([1, 2])).toEqual({
    window_ms: 30,
    sync: { offset_ns: 1000 * MS, rtt_ns: 7, samples: 1 },
    channels: {
      1: {
        frames: 3,
        gaps: 0,
        jitter_ns: 3.5 * MS,
        staleness_ns: { count: 3, p50: 3 * MS, p95: 6 * MS, max: 6 * MS },
      },
      2: { frames: 0, gaps: 0 },
    },
    decision_latency_ns: { count: 1, p50: 14 * MS, p95: 14 * MS, max: 14 * MS },
  });
});

test('reports a frame that seems to come from the future as fresh', () => {
  const { reception } = synchronised();
  reception.accept(frame(1, { ts_mono_ns: MS, ts_send_ns: MS }), 1);
  expect(reception.takeReport([1]).channels[1].staleness_ns.max).toBe(0);
});
