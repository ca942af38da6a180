import { expect, it } from 'vitest';
import { recordedSession } from '#test/support/recorded-session.ts';

it('lists actions without their params, and gives those of one', async () => {
  const session = recordedSession().open();
  const params = { points: Array.from({ length: 2500 }, (_, at) => Array(7).fill(at + 0.1234)) };
  const times = Array.from({ length: 50 }, (_, at) =>
    session.call('action.submit', { action_id: `a${at}`, type: 'wave', params }),
  );
  const { actions } = structuredClone(session.query('actions', { limit: 50 }));
  expect(actions.at(-1).submit).toEqual({ action_id: 'a49', type: 'wave', params: {} });
  const submittedNs = times[49];
  expect(session.query('basis', { submittedNs }).action.submit.params).toEqual({});
  expect(session.query('action', { submittedNs, withParams: true }).submit.params).toEqual(params);
  await session.close();
});
