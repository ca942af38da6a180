import fc from 'fast-check';
import { expect, it } from 'vitest';
import { caseFile } from '#test/support/file-commands.ts';
import { readWhole } from '#test/support/files.ts';
import { MS, recordedSession } from '#test/support/recorded-session.ts';

const plot = (session, path, args, atNs = undefined) =>
  session.query(
    'signals',
    { signals: [{ channel: 'joints', path }], spanNs: 1e12, columns: 100, ...args },
    atNs,
  ).signals[0];

it('draws a 1 kHz ramp that came in bursts as a straight line, and steps through each sample', () => {
  const session = recordedSession().open();
  session.notify('session.state', { state: 'ready', status_seq: 1, ts_mono_ns: 0 });
  for (let sample = 0; sample < 500; sample++) {
    if (sample % 50 === 0) session.wait(50);
    session.frame({ q: sample }, { ts_mono_ns: sample * MS });
  }
  const { plotNs, values } = plot(session, '/q', { spanNs: 600 * MS, columns: 1200 });
  expect([...values]).toEqual(Array.from({ length: 500 }, (_, sample) => sample));
  expect([...plotNs].map((ns) => (ns - plotNs[0]) / MS)).toEqual([...values]);

  const visited = [];
  const next = (fromNs) => session.query('step', { by: { channel: 'joints' }, direction: 1, fromNs });
  for (let place = next(0); place; place = next(place.timeNs))
    visited.push(session.query('frame', { channel: 'joints' }, place.timeNs).frame.ts_mono_ns / MS);
  expect(visited).toEqual([...values]);
});

it('keeps a one-sample spike at any zoom, and shows nothing after the cursor', () => {
  const session = recordedSession().open();
  const spikes = { 12_345: 100, 30_001: -100 };
  const times = Array.from(
    { length: 40_000 },
    (_, sample) => (session.wait(1), session.frame({ v: [0, spikes[sample] ?? Math.sin(sample)] })),
  );

  fc.assert(
    fc.property(
      fc.integer({ min: 0, max: 39_999 }),
      fc.integer({ min: 2, max: 40_000 }),
      fc.integer({ min: 4, max: 900 }),
      (last, count, columns) => {
        const { values, plotNs, newest } = plot(
          session,
          '/v/1',
          { spanNs: count * MS + MS / 2, columns },
          times[last],
        );
        for (const [at, height] of Object.entries(spikes)) {
          if (at > last) expect(values).not.toContain(height);
          else if (at >= last - count + 1) expect(values).toContain(height);
        }
        expect(values.length).toBeLessThanOrEqual(2 * (columns + 3));
        expect([...plotNs]).toEqual([...plotNs].sort((a, b) => a - b));
        expect(newest.ts_mono_ns).toBe(times[last] - 1);
      },
    ),
    { seed: 11, numRuns: 60 },
  );
}, 30_000);

it('keeps up with frames that arrive after it was first asked', () => {
  const session = recordedSession().open();
  for (const q of [1, 2, 3]) {
    session.wait(100);
    session.frame({ q });
    expect(plot(session, '/q', { spanNs: 1e9 }).values.at(-1)).toBe(q);
  }
});

it('gives text and booleans as states, and passes over frames that are not JSON', () => {
  const session = recordedSession().open();
  for (const payload of [{ s: 'idle' }, { s: 'idle' }, { s: 'moving' }, Buffer.from('{'), { s: false }]) {
    session.wait(100);
    session.frame(payload);
  }
  const { states, values } = plot(session, '/s');
  expect(states.map(({ label }) => label)).toEqual(['idle', 'moving', '', 'false']);
  expect([...values].filter((value) => !Number.isNaN(value))).toEqual([]);
});

it('traces a position over the span asked for, ending at the cursor', () => {
  const session = recordedSession().open();
  const times = Array.from({ length: 3000 }, (_, x) => (session.wait(10), session.frame({ p_m: [x, 0, 1] })));
  const trail = session.query('trail', { channel: 'joints', path: '/p_m', spanNs: 10e9 }, times[2000]);
  expect([...trail.slice(-3)]).toEqual([2000, 0, 1]);
  expect(trail[0]).toBeGreaterThanOrEqual(1000);
  expect(trail[0]).toBeLessThan(1010);
  expect(trail.length / 3).toBeLessThanOrEqual(257);
});

it('shows the whole length when it looks ahead, with the value at the cursor', () => {
  const session = recordedSession().open();
  const times = Array.from({ length: 9000 }, (_, q) => (session.wait(1), session.frame({ q })));
  const whole = { spanNs: undefined, columns: 20 };
  const ahead = plot(session, '/q', { ...whole, looksAhead: true }, times[4321]);
  expect([ahead.values[0], ahead.values.at(-1), ahead.newestValue]).toEqual([0, 8999, 4321]);
  expect(plot(session, '/q', whole, times[4321]).values.at(-1)).toBe(4321);
});

it('plots a sample that is stamped before earlier ones at its stamp, at any zoom', async () => {
  const log = await readWhole(caseFile('backward-stamp'));
  const signals = [{ channel: log.info.channels[0].name, path: '/x_m' }];
  const straysIn = (args) => {
    const [{ plotNs, values }] = log.query('signals', {
      signals,
      columns: 400,
      looksAhead: true,
      ...args,
    }).signals;
    expect([...plotNs]).toEqual([...plotNs].sort((a, b) => a - b));
    return [...plotNs].filter((_, index) => values[index] === -7).map((ns) => Math.round(ns / MS));
  };
  expect(straysIn({})).toEqual([1050]);
  expect(straysIn({ spanNs: 200 * MS, toNs: 1150 * MS })).toEqual([1050]);
  expect(straysIn({ spanNs: 300 * MS, toNs: 1750 * MS })).toEqual([]);
});
