import { startStudio } from '../support/processes.ts';
import { playScript, scratchFile } from '../support/scripts.ts';
import { expect, panel, test } from './fixtures.ts';

const driveTo = (y) => ({
  embodiment: 'robot_01',
  channels: ['proprio'],
  steps: [
    { submit: { type: 'drive_to', params: { pose: { frame: 'world', p_m: [0.3, y, 0], q: [0, 0, 0, 1] } } } },
  ],
});

test('opens a shadow run beside its driver, and never shows it as run', async ({ studio, later }) => {
  const depot = await startStudio(['world', '--port', '0', '--mode', 'lockstep']);
  later(() => depot.stop());
  const [driven, out] = [await playScript(depot.url, driveTo(0)), scratchFile('shadow.mcap')];
  const shadow = await startStudio(['shadow', driven.out, '--port', '0', '--out', out, '--once']);
  later(() => shadow.stop());
  await playScript(shadow.url, driveTo(0.01));
  await shadow.ended;

  const { page } = await studio({ launch: { files: [out] } });
  await expect(page.getByText('This is a shadow run')).toBeVisible();
  const beside = panel(page, 'Shadow');
  await expect(beside.getByText('params.pose.p_m.1 is 0 in the driver and 0.01 in the shadow')).toBeVisible();
  await expect(beside.getByRole('region', { name: 'The shadow' })).toContainText('not run');
  const mark = (lane) => page.getByRole('group', { name: `${lane} lane` }).getByRole('button');
  await expect(mark('Actions')).toHaveAccessibleName(/^drive_to, shadow/);
  await expect(mark('Driver')).toHaveAccessibleName(/^drive_to, completed/);

  await beside.getByLabel('Tolerance').fill('0.01');
  await beside.getByLabel('Tolerance').press('Enter');
  await expect(beside.getByText(/^It would have done as/)).toBeVisible();
});
