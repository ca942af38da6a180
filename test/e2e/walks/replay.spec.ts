import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { audited } from '../audit-log.ts';
import { expect, panel } from '../fixtures.ts';
import { recordRun } from '../recorded-run.ts';
import { scratchFolder } from '../../support/processes.ts';
import { poseIn, tabTo, test, WORLDS } from './walk.ts';

const CASES = {
  // The agent's own recording has the pictures.
  Depot: async () => {
    const world = await WORLDS.Depot('--mode', 'lockstep');
    const driveTo = (x) => ({ type: 'drive_to', params: poseIn('world', [x, 0, 0]) });
    const steps = [
      { submit: driveTo(0.5) },
      { submit: driveTo(2.5) },
      { submit: driveTo(150), expect: 'refused' },
    ];
    const file = await recordRun(world, { embodiment: 'robot_01', steps });
    return { world, file, doc: 'replay.png' };
  },
  // The world's replay bundle has the payloads.
  'awp-sim': async () => {
    const auditDir = scratchFolder();
    const world = await WORLDS['awp-sim'](
      '--mode',
      'lockstep',
      '--features',
      'sim',
      '--replay-dir',
      auditDir,
    );
    const moveTo = (x) => ({ type: 'move_to_pose', params: poseIn('base', [x / 10, 0, 0.4]) });
    const steps = [
      { submit: moveTo(0.5) },
      { submit: moveTo(2.5) },
      { submit: moveTo(150), expect: 'refused' },
    ];
    await recordRun(world, { embodiment: 'arm_01', steps });
    return { world: { auditDir }, file: join(auditDir, readdirSync(auditDir)[0]) };
  },
};

for (const [name, run] of Object.entries(CASES))
  test(`what the agent saw on ${name}`, async ({ walk: { app, page, look } }) => {
    const { world, file, doc } = await run();
    const [, second, refused] = audited(world)
      .filter(({ method }) => method === 'action.submit')
      .map(({ params }) => params);
    await app.evaluate(
      ({ dialog }, filePaths) => (dialog.showOpenDialog = async () => ({ filePaths })),
      [file],
    );
    await page.getByRole('button', { name: 'Open a log…' }).click();
    await expect(page.getByRole('radio', { name: 'Replay' })).toBeChecked();
    const selected = page.locator('.action-card[data-selected="true"]');
    await expect(selected).toContainText('Outside the safety envelope');
    await expect(selected).toContainText(refused.action_id);
    await look('it opens on the failure');

    await page.keyboard.press('ControlOrMeta+f');
    await page.keyboard.insertText(second.action_id);
    await expect(page.getByRole('option').first()).toContainText(second.type);
    if (!doc) await look('searching');
    await page.keyboard.press('Enter');
    await expect(selected).toContainText(second.action_id);
    const basis = panel(page, 'Basis');
    const [before, after] = ['What it saw', 'At its end'].map((title) =>
      basis.getByRole('region', { name: title }),
    );
    if (doc) await expect(before.getByRole('img', { name: /^Picture from camera/ })).toBeVisible();
    await look('before and after', { doc });

    await tabTo(page, basis.getByRole('button', { name: /^proprio / }));
    await page.keyboard.press('Enter');
    const xIn = async (pane) => Number(/p_m\[([\d.]+)/.exec(await pane.textContent())?.[1]);
    const [x] = second.params.pose.p_m;
    await expect.poll(async () => (await xIn(before)) / x).toBeCloseTo(0.2, 1);
    await expect.poll(async () => (await xIn(after)) / x).toBeCloseTo(1, 1);
  });
