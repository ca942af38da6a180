import { expect, it } from 'vitest';
import { formatTimeTo, parseTime } from '#shared/base/format.ts';
import { rulerTicks, spanOf, zoomed } from './time-scale.ts';

it('zooms from ten hours to microseconds about one time, with distinct labels all the way', () => {
  const whole = { fromNs: 0, toNs: 36_000e9 };
  const aboutNs = 20_000e9 + 123_456;
  let view = whole;
  for (let step = 0; step < 20; step++) {
    view = zoomed(view, whole, aboutNs, 1 / 4);
    const { stepNs, timesNs } = rulerTicks(view, 10);
    expect(view.fromNs <= aboutNs && aboutNs <= view.toNs).toBe(true);
    expect(timesNs.length).toSatisfy((count) => count >= 2 && count <= 11);
    expect(timesNs.map((timeNs) => parseTime(formatTimeTo(timeNs, stepNs)))).toEqual(timesNs);
  }
  expect(spanOf(view)).toBe(2000);
  expect(zoomed(view, whole, aboutNs, 1e12)).toBeUndefined();
});
