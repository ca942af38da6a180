import { expect, it, onTestFinished } from 'vitest';
import { Roster } from './roster.ts';

it('forgets the agents that left long ago, but none that is connected, stopped or on screen', async () => {
  const roster = new Roster({
    onAgent: ({ name }) => ({ record() {}, isShown: () => name === 'shown' }),
  });
  onTestFinished(() => roster.agents.forEach((agent) => agent.end()));
  const [connected, stopped, shown] = ['connected', 'stopped', 'shown'].map((name) =>
    roster.forSessionless(name),
  );
  connected.connectionChanged(1, true);
  await stopped.stop();
  for (let count = 0; count < 500; count++) roster.forSessionless(`passing-${count}`);

  expect(roster.agents).toHaveLength(104);
  expect(roster.agents.slice(0, 3)).toEqual([connected, stopped, shown]);
  expect(roster.forSessionless('passing-0').status.id).toBe(504);
});
