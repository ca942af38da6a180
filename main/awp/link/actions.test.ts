import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { deferred } from '../../system/waiting.ts';
import { Actions } from './actions.ts';
import { Disconnected } from './failures.ts';
import { StatusSequence } from './status-sequence.ts';

const WAVE = { type: 'wave', params: { times: 1 } };

function start() {
  const [sequence, calls] = [new StatusSequence(), []];
  const actions = new Actions(sequence);
  const request = (method, params) => {
    calls.push({ method, params, ...deferred() });
    return calls.at(-1).promise;
  };
  const reconnect = async () => {
    actions.detach();
    for (const { method, reject } of calls.splice(0)) reject(new Disconnected(method));
    await turn();
    actions.attach(request);
  };
  actions.attach(request);
  return { actions, sequence, calls, reconnect };
}

const accepted = ({ params }) => ({ action_id: params.action_id, state: 'accepted', status_seq: 1 });

test('ids are short, and differ between sessions', () => {
  const ids = [start(), start()].map(
    ({ actions, calls }) => (actions.submit(WAVE), calls[0].params.action_id),
  );
  expect(ids[0]).toMatch(/^[a-z0-9]{5}-1$/);
  expect(ids[1]).not.toBe(ids[0]);
});

test('a cancel that was cut off is sent again, and its result counts in the sequence', async () => {
  const { actions, sequence, calls, reconnect } = start();
  const admitted = actions.submit(WAVE);
  calls[0].resolve(accepted(calls[0]));
  const action_id = await admitted;
  const cancelled = actions.cancel(action_id);
  await reconnect();

  expect(calls).toMatchObject([{ method: 'action.cancel', params: { action_id } }]);
  calls[0].resolve({ action_id, state: 'cancelled', status_seq: 2 });
  await cancelled;
  expect(await actions.ended(action_id)).toEqual({ state: 'cancelled', reason: 'cancelled_by_agent' });
  expect(sequence.acknowledged).toBe(2);
});

test('a cancelled submit that the replay shows admitted is cancelled before anything is resent', async () => {
  const { actions, calls, reconnect } = start();
  void actions.submit(WAVE);
  void actions.cancelAll();
  void actions.submit(WAVE);
  const [first, second] = calls;
  await reconnect();
  actions.apply(accepted(first));
  actions.resendUnconfirmed();
  expect(calls.map(({ method, params }) => [method, params.action_id])).toEqual([
    ['action.cancel', first.params.action_id],
    ['action.submit', second.params.action_id],
  ]);
});

test('a resend has the original content, though the caller has changed its object', async () => {
  const { actions, calls, reconnect } = start();
  const intent = structuredClone(WAVE);
  void actions.submit(intent);
  intent.params.times = 2;
  await reconnect();
  actions.resendUnconfirmed();
  expect(calls[0].params).toMatchObject(WAVE);
});

test('declines an id that is not this session’s', async () => {
  const { actions } = start();
  await expect(actions.cancel('other-1')).rejects.toThrow('no action');
  await expect(actions.ended('other-1')).rejects.toThrow('no action');
});
