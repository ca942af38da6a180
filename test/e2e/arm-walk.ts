import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCuttableProxy } from '../support/cuttable-proxy.ts';
import {
  dial,
  expect,
  newestAction,
  newestState,
  openAsAgent,
  panel,
  sendPose,
  showPanel,
} from './fixtures.ts';

/** What a world's own audit log says that agents sent. */
export const auditedRequests = ({ auditDir }, method) =>
  readdirSync(auditDir)
    .flatMap((name) => readFileSync(join(auditDir, name), 'utf8').split('\n').slice(0, -1))
    .map((line) => JSON.parse(line))
    .filter(({ direction, body }) => direction === 'agent' && body.method === method)
    .map(({ body }) => body.params);

export const plotted = (page, signal) =>
  panel(page, 'Plot').getByRole('listitem').filter({ hasText: signal }).locator('output');

/** The height of the plot that the first signal's line covers, in pixels. */
const firstLineHeight = (page) =>
  panel(page, 'Plot')
    .locator('canvas')
    .evaluate((canvas) => {
      const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      const rows = new Set();
      for (let at = 0; at < data.length; at += 4) {
        const isLine =
          data[at + 3] > 200 &&
          Math.abs(data[at] - 0x6a) < 12 &&
          Math.abs(data[at + 1] - 0xa6) < 12 &&
          data[at + 2] > 0xf0;
        if (isLine) rows.add(Math.floor(at / 4 / width));
      }
      return rows.size;
    });

/** A first session with awp-sim's arm, the same on the desktop and in a browser. */
export async function walkTheArm(page, startSim, later) {
  const sim = await startSim('--token', 'dev', '--stream-binding', 'ws');
  const proxy = await startCuttableProxy(sim.url);
  later(() => proxy.stop());
  await dial(page, proxy.url, 'dev');
  await expect(page.getByRole('radio', { name: 'Observer' })).toBeChecked();
  await openAsAgent(page);

  await expect(plotted(page, 'p_m[0]')).toHaveText('0 m');
  // A flat line is as high as the number at its end.
  expect(await firstLineHeight(page)).toBeLessThan(15);
  await sendPose(page, 'move_to_pose', [0.3, -0.05, 0.5]);
  await expect(newestState(page)).toContainText('completed');
  await expect(newestAction(page).getByRole('list', { name: 'Lifecycle' })).toHaveText(
    /submitted.*accepted.*executing.*completed/,
  );
  await expect(plotted(page, 'p_m[0]')).toHaveText('0.3 m');
  expect(await firstLineHeight(page)).toBeGreaterThan(20);

  await sendPose(page, 'move_to_pose', [0.9, 0, 0.5]);
  await expect(newestState(page)).toContainText('rejected');
  await expect(newestAction(page).getByRole('alert')).toHaveText(
    /Outside the safety envelope.*AWP_ENVELOPE_EXCEEDED \(4002\).*x -0.5 to 0.5 m/,
  );

  await page.getByLabel('max_velocity_mps').fill('0.15');
  await sendPose(page, 'move_to_pose', [-0.3, 0, 0.5]);
  await expect(newestState(page)).toContainText('executing');
  proxy.cut();
  await expect(newestState(page)).toContainText('completed');
  await expect(plotted(page, 'p_m[0]')).toHaveText('-0.3 m');

  const wire = await showPanel(page, 'Wire');
  await wire.getByLabel('Search messages').fill('session.resume');
  await expect(wire.locator('.wire-line')).toHaveText([
    /session.resume.*\[redacted:sha256:/,
    /session.resume result/,
  ]);
  const submits = auditedRequests(sim, 'action.submit');
  expect(submits.map(({ params }) => params.pose.p_m)).toEqual([
    [0.3, -0.05, 0.5],
    [0.9, 0, 0.5],
    [-0.3, 0, 0.5],
  ]);
  expect(submits.every(({ basis_ts_mono_ns }) => basis_ts_mono_ns > 0)).toBe(true);
}
