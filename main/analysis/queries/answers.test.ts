import { expect, it } from 'vitest';
import { recordedSession } from '#test/support/recorded-session.ts';

it('lists actions without their params, and gives those of one', async () => {
  const session = recordedSession().open();
  const params = { points: Array.from({ length: 2500 }, (_, at) => Array(7).fill(at + 0.1234)) };
  const times = Array.from({ length: 50 }, (_, at) =>
    session.call('action.submit', { action_id: `a${at}`, type: 'wave', params }),
  );
  const { actions } = structuredClone(session.query('actions', { limit: 50, omitsParams: true }));
  expect(actions.at(-1).submit).toEqual({ action_id: 'a49', type: 'wave', params: {} });
  expect(session.query('action', { submittedNs: times[49] }).submit.params).toEqual(params);
  await session.close();
});
