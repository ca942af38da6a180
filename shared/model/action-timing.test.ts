import { expect, it } from 'vitest';
import { describeLag } from './action-timing.ts';

it('tells no lag that the spacing of a log’s records could make', () => {
  const lagOf = (durationNs) => describeLag({ a: { durationNs: 400e6 }, b: { durationNs } });
  expect([lagOf(400e6 + 3000), lagOf(420e6)]).toEqual([undefined, expect.stringMatching(/^\+20/)]);
});
