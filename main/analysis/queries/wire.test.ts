import fc from 'fast-check';
import { expect, it } from 'vitest';
import { MS, recordedSession } from '#test/support/recorded-session.ts';

const wire = (session, args = {}, atNs = undefined) =>
  session.query('wire', { show: 'all', search: '', expanded: [], start: 0, count: 1000, ...args }, atNs);
const lines = ({ rows }) =>
  rows.map((row) =>
    row.kind === 'run' ? `${row.frames} frames, ${row.heartbeats} heartbeats` : `${row.title} ${row.type}`,
  );
const ping = (session) =>
  session.call('ping', {}, { result: { origin_ns: 0, receive_ns: 0, transmit_ns: 0 } });

function busySession() {
  const session = recordedSession().open();
  session.frame({ phase: 'idle' });
  ping(session);
  session.frame({ phase: 'Moving' });
  session.call(
    'action.submit',
    { action_id: 'k-1', type: 'wave', params: {} },
    { error: { code: 3002, message: 'AWP_BUSY' } },
    7,
  );
  session.frame({ phase: 'idle' });
  return session;
}

it('folds frames and pings between the messages that matter', () => {
  expect(lines(wire(busySession())).slice(4)).toEqual([
    '2 frames, 2 heartbeats',
    'action.submit request',
    'action.submit error',
    '1 frames, 0 heartbeats',
  ]);
});

it('pairs a request with its reply, but not before the reply had come', () => {
  const session = busySession();
  const [request, reply] = wire(session, { show: 'actions' }).rows;
  expect([request.pairNs, reply.pairNs, reply.actionId]).toEqual([reply.timeNs, request.timeNs, 'k-1']);
  expect((reply.timeNs - request.timeNs) / MS).toBeCloseTo(7, 3);
  expect(wire(session, { show: 'actions' }, reply.timeNs - 1).rows).toMatchObject([{ pairNs: undefined }]);
});

it('does not pair the same id from the other side or on another connection', () => {
  const session = recordedSession();
  session.say('agent', { id: 1, method: 'initialize' });
  session.say('agent', { id: 1, result: {} });
  session.connection = 2;
  session.say('world', { id: 1, result: {} });
  expect(wire(session).rows.map(({ pairNs }) => pairNs)).toEqual([undefined, undefined, undefined]);
});

it('filters, and searches messages, JSON payloads and channel names', () => {
  const session = busySession();
  expect(lines(wire(session, { show: 'errors' }))).toEqual(['action.submit error']);
  expect(lines(wire(session, { show: 'heartbeats' }))).toEqual([
    '0 frames, 2 heartbeats',
    'ping request',
    'ping result',
  ]);
  expect(lines(wire(session, { search: 'moving' }))).toEqual(['joints frame']);
  expect(lines(wire(session, { search: 'K-1' }))).toEqual(['action.submit request', 'action.submit error']);
  expect(wire(session, { show: 'frames', search: 'joint' }).total).toBe(4);
  expect(wire(session, { search: 'nowhere' })).toMatchObject({ total: 0, rows: [] });
});

it('finds by their bytes exactly the rows whose own text has what is searched for', () => {
  const session = busySession();
  session.frame({ note: 'Grüße, "Welt"\\' });
  session.say('world', { id: 77, result: { said: 'a "quoted" word' } });
  session.add({ kind: 'message', author: 'world', text: 'no JSON' });
  session.add({ kind: 'studio', author: 'studio', event: 'lease_lapsed' });
  session.hangUp();
  const expanded = wire(session).rows.flatMap(({ afterNs }) => afterNs ?? []);
  const all = wire(session, { expanded }).rows.filter(({ kind }) => kind === 'record');
  const texts = all.map(({ timeNs, title, actionId = '', summary }) => {
    const { frame, text = summary } = session.query('record', { timeNs });
    return (frame ? Buffer.from(frame.payload).toString() : `${title} ${actionId} ${text}`).toLowerCase();
  });
  const parts = fc
    .tuple(fc.constantFrom(...texts), fc.nat(120), fc.integer({ min: 1, max: 20 }))
    .map(([text, at, length]) => text.slice(at % text.length).slice(0, length))
    .filter((search) => !'joints'.includes(search));
  const isExact = (search) =>
    expect(
      wire(session, { search: search.replace(/[a-z]/g, (letter) => letter.toUpperCase()) }).rows.map(
        ({ timeNs }) => timeNs,
      ),
    ).toEqual(all.filter((_, at) => texts[at].includes(search)).map(({ timeNs }) => timeNs));
  fc.assert(
    fc.property(parts, (search) => void isExact(search)),
    { seed: 1, numRuns: 400 },
  );
});

it('lists every record once and in order when all runs are open, through any window', () => {
  const kinds = fc.array(fc.constantFrom('frame', 'frame', 'ping', 'message'), { maxLength: 40 });
  fc.assert(
    fc.property(kinds, fc.nat(60), fc.integer({ min: 1, max: 20 }), (list, start, count) => {
      const session = recordedSession().open();
      for (const kind of list) {
        if (kind === 'frame') session.frame({});
        else if (kind === 'ping') ping(session);
        else session.notify('x-test.note', {});
        wire(session, { count: 1 });
      }
      const expanded = wire(session).rows.flatMap((row) => (row.kind === 'run' ? [row.afterNs] : []));
      const { rows } = wire(session, { expanded });
      expect(rows.flatMap((row) => row.timeNs ?? [])).toEqual(
        Array.from({ length: session.timeNs }, (_, index) => index + 1),
      );

      const part = wire(session, { expanded, start, count });
      expect(part.rows).toEqual(rows.slice(part.start, part.start + count));
      expect(wire(session, { expanded, start: 'end', count }).rows).toEqual(rows.slice(-count));
      session.close();
    }),
    { seed: 3, numRuns: 40 },
  );
}, 30_000);
