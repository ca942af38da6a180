import { expect, it, onTestFinished } from 'vitest';
import { rpcError } from '#shared/awp/errors.ts';
import { inlineFrame } from '#test/support/servo-world.ts';
import { smallReady, startSmallWorld } from '#test/support/small-world.ts';
import { playScript } from './play-script.ts';

const WAVE = { submit: { type: 'wave' } };

/** Plays one step against a world that finds its first submissions stale, and sends a frame with each refusal. */
async function play(step, staleCount, { retryable = true } = {}) {
  const bases = [];
  const sendFrame = (seq) =>
    world.notify('obs.frame', { channel_id: 1, seq, ts_mono_ns: seq, flags: 1, payload_b64: 'e30=' });
  const world = await startSmallWorld({
    'session.open': () => (setImmediate(sendFrame, 1), smallReady()),
    'action.submit'({ action_id, basis_ts_mono_ns }) {
      if (bases.push(basis_ts_mono_ns) > staleCount)
        return { action_id, state: 'completed', status_seq: 1, received_ts_mono_ns: 0, ts_mono_ns: 0 };
      setImmediate(sendFrame, bases.length + 1);
      throw rpcError('AWP_STALE_INTENT', { retryable });
    },
  });
  const [warnings, results, interruption] = [[], [], new AbortController()];
  onTestFinished(() => interruption.abort());
  await playScript(
    { embodiment: 'arm_01', steps: [step] },
    {
      address: { url: world.url },
      signal: interruption.signal,
      record: () => undefined,
      onWarning: (sentence) => warnings.push(sentence),
      onStep: ({ verdict, outcome }) => results.push(`${verdict}: ${outcome}`),
    },
  );
  return { result: results[0], bases, warnings };
}

it('sends an action whose basis was stale again on a newer frame, and says so', async () => {
  const { result, bases, warnings } = await play(WAVE, 2);
  expect([result, bases]).toEqual(['ok: completed', [1, 2, 3]]);
  expect(warnings).toEqual([expect.stringMatching(/wave.*stale.*1 of 3/), expect.stringContaining('2 of 3')]);
});

it('gives up on a world that finds every basis stale', async () => {
  expect(await play(WAVE, Infinity)).toMatchObject({
    result: 'failed: refused (AWP_STALE_INTENT)',
    bases: [1, 2, 3, 4],
  });
});

it('tries again for a step that expects another refusal', async () => {
  expect((await play({ ...WAVE, expect: 'refused', error: 'AWP_BUSY' }, 1)).bases).toEqual([1, 2]);
});

it.each([
  ['expects that refusal', { ...WAVE, expect: 'refused', error: 'AWP_STALE_INTENT' }, 'ok'],
  ['expects any refusal', { ...WAVE, expect: 'refused' }, 'ok'],
  ['sets its own validity', { submit: { type: 'wave', valid_for_ms: 50 } }, 'failed'],
  ['is told not to retry', WAVE, 'failed', { retryable: false }],
])('does not try again for a step that %s', async (_, step, verdict, data) => {
  expect(await play(step, 1, data)).toEqual({
    result: `${verdict}: refused (AWP_STALE_INTENT)`,
    bases: [1],
    warnings: [],
  });
});

it.each([
  ['shuts down', ['ok: true', 'failed: false']],
  ['is lost', ['failed: session lost', 'skipped: not run']],
])('ends on assertions while the world %s', async (ending, expected) => {
  const world = await startSmallWorld({
    'session.open': () => (
      setImmediate(world.notify, 'obs.frame', inlineFrame(1, 1, { q: 1 })),
      smallReady()
    ),
  });
  const results = [];
  function end() {
    if (ending === 'shuts down')
      world.notify('world.event', { event: 'world_shutdown', status_seq: 1, ts_mono_ns: 0 });
    world.notify('session.state', {
      state: 'closed',
      reason: 'world_shutdown',
      status_seq: 2,
      ts_mono_ns: 0,
    });
  }
  await playScript(
    {
      embodiment: 'arm_01',
      steps: [{ wait_ms: 1 }, { assert: 'max(joints.q) < 2' }, { assert: 'joints.q < 1' }],
    },
    {
      address: { url: world.url },
      signal: new AbortController().signal,
      record: () => undefined,
      onWarning: () => undefined,
      onStep: ({ number, verdict, outcome }) =>
        number === 1 ? end() : results.push(`${verdict}: ${outcome.replace(/ at .*/, '')}`),
    },
  );
  expect(results).toEqual(expected);
});
