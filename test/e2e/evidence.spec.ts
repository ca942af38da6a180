import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/environment.ts';
import { chained, fileWith, smallAudit } from '../support/logs.ts';
import { expect, panel, showChannel, showPanel, test } from './fixtures.ts';

const caseFile = (name) => join(ROOT, 'test/cases', `${name}.jsonl`);

/** How many pixels of the plot's canvas have the colour of its first line. */
const linePixels = (plot) =>
  plot.evaluate((root) => {
    const wanted = getComputedStyle(root.querySelector('.plot-swatch'))
      .backgroundColor.match(/\d+/g)
      .map(Number);
    const canvas = root.querySelector('canvas');
    const data = canvas?.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let count = 0;
    for (let at = 0; at < data.length; at += 4)
      if (data[at + 3] > 100 && wanted.every((part, index) => Math.abs(data[at + index] - part) < 8)) count++;
    return count;
  });

test('plots a huge constant, and keeps what was typed for an export', async ({ studio }) => {
  const { page } = await studio({ launch: { files: [caseFile('huge-constant')] } });
  const plot = await showPanel(page, 'Plot');
  await expect.poll(() => linePixels(plot)).toBeGreaterThan(200);
  await expect(plot.getByRole('list', { name: 'Signals' })).toContainText('3.4028e+38 m');

  const taken = fileWith('mine', 'taken.csv');
  await page.getByRole('button', { name: /^Export…/ }).click();
  const dialog = page.getByRole('dialog', { name: /^Export/ });
  const path = dialog.getByRole('textbox');
  await path.fill(taken.replace(/csv$/, 'mcap'));
  await expect(dialog.getByLabel('Format')).not.toContainText('MP4');
  await dialog.getByLabel('Format').selectOption('csv');
  await expect(path).toHaveValue(taken);
  await dialog.getByRole('button', { name: 'Export', exact: true }).click();
  await expect(dialog).toContainText('taken.csv exists');
  await expect(path).toHaveValue(taken);
  await dialog.getByRole('checkbox').check();
  await dialog.getByRole('button', { name: 'Export', exact: true }).click();
  await expect(dialog).toBeHidden();
  await expect.poll(() => existsSync(taken) && readFileSync(taken, 'utf8')).toContain('range_m');
});

test('lists a trace’s given action without a manifest, and gives keys that read alike a label each', async ({
  studio,
}) => {
  const { page } = await studio({ launch: { files: ['given-action', 'colliding-keys'].map(caseFile) } });
  await expect(panel(page, 'Actions')).toContainText('swing');
  await expect(panel(page, 'Explorer')).toContainText('No manifest');
  await page.keyboard.press('ControlOrMeta+e');
  await expect(page.getByLabel('Format')).toContainText('Wire trace');
  await expect(page.getByLabel('Format')).not.toContainText(/CSV|Script/);
  await page.keyboard.press('Escape');

  await page.getByRole('region', { name: 'colliding-keys.jsonl' }).getByTitle(/^Show/).click();
  const buttons = (await showChannel(page, 'state')).locator('[aria-label="Plot a.b"]');
  await expect(buttons).toHaveCount(2);
  for (const button of await buttons.all()) await button.dispatchEvent('click');
  const legend = (await showPanel(page, 'Plot')).getByRole('listitem');
  await expect(legend).toContainText(['["a.b"]', /^a\.b/]);
});

/** A bundle of one streaming session. `change` edits its records. */
function bundle(name, change) {
  const records = smallAudit({ isBundle: true });
  change(records);
  return fileWith(`${chained(records).join('\n')}\n`, `${name}.jsonl`);
}

test('Compare follows a row that only B has and each run that is opened, and ignores a channel', async ({
  studio,
}) => {
  const refused = [
    { id: 9, method: 'action.submit', params: { action_id: 'b', type: 'extra', params: {} } },
    { id: 9, error: { code: 4001, message: 'AWP_FORBIDDEN', data: { retryable: false } } },
  ].map((body, index) => ({
    ts_mono_ns: 150e6,
    direction: index ? 'world' : 'agent',
    kind: 'message',
    body: { jsonrpc: '2.0', ...body },
  }));
  const files = [bundle('a', () => {}), bundle('b', (records) => records.splice(4, 0, ...refused))];
  const third = bundle(
    'c',
    (records) => (records[3].body = { ...records[4].body, seq: 1, ts_mono_ns: 100e6 }),
  );
  const { page, app } = await studio({ launch: { files } });
  const compare = await showPanel(page, 'Compare');
  const rows = compare.getByRole('group', { name: 'Aligned actions' });
  const inB = compare.getByRole('region', { name: 'In B' }).locator('header');
  await rows.getByText('wave').click();
  await expect(inB).toContainText('00:00.400');
  await rows.getByText('extra').click();
  await expect(inB).toContainText('00:00.150');

  await compare.getByLabel('Run B').selectOption({ label: 'b.jsonl' });
  await app.evaluate(
    ({ dialog }, path) => (dialog.showOpenDialog = async () => ({ filePaths: [path] })),
    third,
  );
  await compare.getByRole('button', { name: 'Open another run' }).click();
  await expect(compare).toContainText('First divergence: joints');
  await compare.getByRole('button', { name: 'Channels' }).click();
  await page.getByRole('checkbox', { name: 'joints' }).uncheck();
  await expect(compare).toContainText('The runs are the same in 1 action');
});
