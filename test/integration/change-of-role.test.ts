import { expect, it } from 'vitest';
import { textTask } from '#shared/awp/choices.ts';
import { eventually } from '../support/links.ts';
import { attach, serveForTest } from '../support/served-studio.ts';
import { smallManifest, smallReady, startSmallWorld } from '../support/small-world.ts';

it('keeps the snapshots and the task through a change of role or grants', async () => {
  const world = await startSmallWorld({
    initialize: () => ({ ...smallManifest(), capabilities: { snapshot: true, task: true } }),
    'session.open': ({ admin = [] }) => {
      const ready = smallReady();
      return { ...ready, granted: { ...ready.granted, admin } };
    },
    'world.snapshot': () => ({ snapshot_token: 'snap_0123456789abcdef' }),
    'world.restore': () => ({}),
    'task.update': () => ({}),
  });
  const { engine } = await attach(await serveForTest());
  const source = async () => (await engine.state()).sources[0].control;
  const id = await engine.connect({ address: { url: world.url } });
  const open = async (choices) => {
    await eventually(async () => expect((await source()).status.phase).toBe('negotiated'));
    await engine.open(id, { mode: 'streaming', subscribe: [], ...choices });
  };
  const chooseAgain = async () => {
    await engine.disconnect(id);
    await engine.reconnect(id, { reopen: false });
  };

  await open({ embodiments: ['arm_01'], admin: ['snapshot'] });
  const handle = await engine.snapshot(id);
  await engine.updateTask(id, textTask('Stack the crates'));
  await chooseAgain();
  await open({ embodiments: [] });
  await chooseAgain();
  expect((await source()).choices.task).toEqual(textTask('Stack the crates'));

  await open({ embodiments: ['arm_01'], admin: ['restore'] });
  expect((await source()).status.snapshots).toMatchObject([{ handle }]);
  await engine.restore(id, handle);
  expect(world.received.findLast(({ method }) => method === 'world.restore').params).toEqual({
    snapshot_token: 'snap_0123456789abcdef',
  });
});
