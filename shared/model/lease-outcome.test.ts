import { expect, test } from 'vitest';
import { leaseOutcome } from './lease-outcome.ts';

const LAPSE_NS = 100;
const action = (type, submittedNs, state, timeNs, reason) => ({
  submittedNs,
  submit: { type },
  latest: { state, timeNs, reason },
});
const UNAFFECTED = [action('earlier', 10, 'completed', 20), action('later', 300, 'executing', 310)];

test.for([
  [action('move', 50, 'executing', 60), true, /could not be delivered.*move may go on/],
  [action('move', 50, 'cancelling', 110), false, /asked the world to cancel move/],
  [action('move', 50, 'cancelled', 120), false, /^The studio cancelled/],
  [action('move', 50, 'completed', 200), false, /did not take effect in time: move ended as completed\.$/],
  [action('move', 50, 'failed', 200, 'connection_lost'), false, /failed \(connection_lost\)/],
])('says only what the world has reported: %#', ([affected, isLinkDown, words]) => {
  expect(leaseOutcome([affected, ...UNAFFECTED], LAPSE_NS, isLinkDown).text).toMatch(words);
});
