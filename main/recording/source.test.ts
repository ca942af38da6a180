import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { SourceQueries } from '#main/analysis/queries/source-queries.ts';
import { SessionView } from '#main/analysis/queries/one-session.ts';
import { LIMITS } from '#shared/base/limits.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { happenings, perform } from '#test/support/random-session.ts';
import { EPOCH_NS, incompressible, recordedSession } from '#test/support/recorded-session.ts';
import { smallReady } from '#test/support/small-world.ts';
import { readBatch } from './batch.ts';
import { Source } from './source.ts';

const NEVER = new AbortController().signal;
const VIEWS = {
  moment: {},
  channels: {},
  frame: { channel: 'joints' },
  actions: { limit: 10, withParams: true },
  events: { limit: 10 },
  findings: {},
  extent: { withFailure: true },
  lanes: { fromNs: 0, toNs: 2e10, columns: 30 },
};

function viewsOf(source) {
  const queries = new SourceQueries(source);
  return structuredClone(Object.entries(VIEWS).map(([name, args]) => queries.ask(name, args, 'live')));
}

/** A conversation into a bare source. */
function recorded(place = { file: join(scratchFolder(), 'run.mcap') }) {
  const source = new Source({ id: 'run', epochNs: EPOCH_NS, fromNs: 0 }, place);
  const queries = new SourceQueries(source);
  const service = {
    create() {},
    append: (_, batch) => readBatch(batch, (record) => source.append(record)),
    query: (_, ...query) => queries.ask(...query),
    close: () => source.close(),
  };
  return Object.assign(recordedSession({ service, place }), { source });
}

function attached({ handle, release }) {
  const source = Source.attach(structuredClone(handle));
  onTestFinished(() => {
    source.close();
    release();
  });
  return source;
}

it('is shared as it stood, though it then grows and closes', async () => {
  await fc.assert(
    fc.asyncProperty(happenings, async (list) => {
      const session = perform(recorded(), list);
      const shared = session.source.share();
      const views = viewsOf(session.source);
      session.frame({ q: 'later' });
      await session.close();
      expect(viewsOf(attached(shared))).toEqual(views);
    }),
    { seed: 3, numRuns: 10 },
  );
});

it('keeps a shared segment readable after the budget has taken it', () => {
  const folder = scratchFolder();
  const session = recorded({ folder, segmentBytes: 100_000 }).open();
  session.frame({ q: 'sets the clock' });
  const firstNs = session.frame(incompressible(200_000, 1));
  const shared = session.source.share();
  for (const mark of [2, 3]) session.frame(incompressible(200_000, mark));
  for (const name of readdirSync(folder).slice(0, -1)) rmSync(join(folder, name));
  session.source.store.segments.dropDeleted();
  expect(session.source.store.find(firstNs)).toBeUndefined();
  expect(attached(shared).store.find(firstNs).record.frame.payload[0]).toBe(1);
});

it('shares a view of one session, large frames included', async () => {
  const session = recorded();
  for (const mark of [1, 2]) {
    session.connection = mark;
    session.open({ session_id: `s${mark}` });
  }
  for (const mark of [1, 2]) {
    session.connection = mark;
    session.frame(incompressible(10_000, mark));
  }
  const view = new SessionView(session.source, session.source.fold.sessions.get(0));
  await SessionView.catchUp([view], NEVER);
  const queries = new SourceQueries(attached(view.source.share()));
  view.close();
  expect(queries.ask('frame', VIEWS.frame, Infinity).frame.payload[0]).toBe(1);
});

const submit = (session, id, seq, state = 'accepted') =>
  session.call(
    'action.submit',
    { action_id: id, type: 'wave', params: { times: 1 } },
    { result: { action_id: id, state, status_seq: seq, ts_mono_ns: 1, received_ts_mono_ns: 1 } },
  );

it('resumes a session that has left memory, with its open action and its findings', () => {
  const session = recorded().open({ session_id: 'first' });
  const { sessions } = session.source.fold;
  const first = sessions.at();
  submit(session, 'long', 1);
  session.notify('action.status', { action_id: 'nobody', state: 'executing', status_seq: 2, ts_mono_ns: 2 });
  session.hangUp();
  for (let number = 2; number < 40; number++) {
    session.connection = number;
    session.wait(1000);
    session.open({ session_id: `s${number}` }).hangUp();
  }
  expect(sessions.get(0)).not.toBe(first);
  expect(sessions.get(0).facts).toEqual(first.facts);
  const findings = session.query('findings');
  expect(findings).toContainEqual(
    expect.objectContaining({ rule: 'AWP-ACT-010', session: { id: 'first', openedNs: first.openedNs } }),
  );

  session.connection = 40;
  const result = smallReady({ session_id: 'first', replay_to_status_seq: 2 });
  session.call('session.resume', { session_token: 'token', last_status_seq: 2 }, { result });
  session.notify('action.status', {
    action_id: 'long',
    state: 'cancelled',
    reason: 'superseded',
    status_seq: 3,
    ts_mono_ns: 3,
  });
  expect(sessions.length).toBe(39);
  expect(session.query('actions', { limit: 9, withParams: true })).toMatchObject({
    total: 1,
    actions: [{ latest: { state: 'cancelled' } }],
  });
  expect([session.query('moment').openActions, session.query('findings')]).toEqual([0, findings]);
});

it('finds an action that is still open behind any number of others, and knows a retry among the last ones', () => {
  const session = recorded().open();
  submit(session, 'long', 1);
  const count = LIMITS.endedActions + 10;
  for (let number = 0; number < count; number++) submit(session, `a${number}`, number + 2, 'completed');
  submit(session, 'a10', 12, 'completed');
  const { actions } = session.query('actions', { limit: 5, onlyOpen: true, withParams: true });
  expect(actions).toMatchObject([{ submit: { action_id: 'long', params: { times: 1 } } }]);
  expect(session.query('actions', { limit: 1 }).total).toBe(count + 1);
  const lanes = session.query('lanes', { fromNs: 0, toNs: session.timeNs, columns: 10 });
  expect(lanes.actions.length).toBeLessThanOrEqual(11);
  expect(lanes.actions[0].id).toBe('long');
});
