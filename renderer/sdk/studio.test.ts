import { afterEach, expect, test } from 'vitest';
import { receiveEngineState, showSource, useStudio } from './studio.ts';

const stateOf = (timelines) => ({
  sources: Object.entries(timelines).map(([id, timeline]) => ({ id, timeline })),
  taps: [],
  approvals: { worlds: [] },
});
afterEach(() => useStudio.setState(useStudio.getInitialState(), true));

test('a new world comes to the front, and the gripper of an arm that was taken over does not', () => {
  receiveEngineState(stateOf({ agent: 'agent' }));
  showSource('arm');
  receiveEngineState(stateOf({ agent: 'agent', arm: 'agent' }));
  receiveEngineState(stateOf({ agent: 'agent', arm: 'agent', gripper: 'agent' }));
  expect(useStudio.getState().activeId).toBe('arm');
  receiveEngineState(stateOf({ agent: 'agent', arm: 'agent', gripper: 'agent', other: 'other' }));
  expect(useStudio.getState().activeId).toBe('other');
});
