import { spawnStudio } from '../support/processes.ts';
import { auditedRequests } from './arm-walk.ts';
import { expect, test } from './fixtures.ts';

test('awp-studio URL opens the desktop app as an observer, and SIGINT closes its session', async ({
  sim,
  later,
}) => {
  const world = await sim('--token', 'dev');
  const { child, ended } = spawnStudio([world.url], { AWP_TOKEN: 'dev' });
  later(() => child.kill());
  await expect.poll(() => auditedRequests(world, 'obs.report').length).toBeGreaterThan(0);

  child.kill('SIGINT');
  // Browser mode would have printed its address.
  expect(await ended).toMatchObject({ code: 0, stdout: '' });
  expect(auditedRequests(world, 'session.open')).toEqual([
    expect.not.objectContaining({ embodiment: 'arm_01' }),
  ]);
  expect(auditedRequests(world, 'session.close')).toHaveLength(1);
});
