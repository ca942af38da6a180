import fc from 'fast-check';
import { smallManifest } from './small-world.ts';

/** Things that may happen in a session, for `perform`. */
export const happenings = fc.array(
  fc.record({
    waitMs: fc.nat(400),
    what: fc.constantFrom(
      'frame',
      'frame',
      'frame',
      'gap',
      'submit',
      'progress',
      'complete',
      'fail',
      'e-stop',
      'ping',
    ),
  }),
  { minLength: 5, maxLength: 40 },
);

/** Opens a recorded session and lets each thing happen, calling `after` when it has. */
export function perform(session, list, after = () => {}) {
  session.open({ manifest: smallManifest() });
  let [seq, status_seq, count, running, isStopped] = [0, 0, 0, undefined, false];
  const stamped = (fields) => ({ ...fields, status_seq: ++status_seq, ts_mono_ns: session.timeNs });
  const report = (state, more) =>
    running && session.notify('action.status', stamped({ action_id: running, state, ...more }));
  const end = (state, more) => {
    report(state, more);
    running = undefined;
  };
  const acts = {
    frame: () => session.frame({ q: Math.sin(++seq) }, { seq }),
    gap: () => session.frame({ q: 0 }, { seq: (seq += 3) }),
    submit() {
      end('preempted');
      running = `a${++count}`;
      const result = stamped({ action_id: running, state: 'accepted', received_ts_mono_ns: session.timeNs });
      session.call(
        'action.submit',
        { action_id: running, type: 'wave', params: { times: count } },
        { result },
        2,
      );
      report('executing');
    },
    progress: () => report('executing', { progress: (status_seq % 10) / 10 }),
    complete: () => end('completed'),
    fail: () => end('failed', { reason: 'world_error' }),
    'e-stop'() {
      isStopped = !isStopped;
      session.notify('world.event', stamped({ event: isStopped ? 'e_stop_engaged' : 'e_stop_released' }));
    },
    ping: () =>
      session.call(
        'ping',
        { origin_ns: 1 },
        { result: { origin_ns: 1, receive_ns: session.timeNs + 1e6, transmit_ns: session.timeNs + 1e6 } },
        2,
      ),
  };
  for (const { waitMs, what } of list) {
    session.wait(waitMs);
    acts[what]();
    after();
  }
  return session;
}
