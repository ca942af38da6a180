import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'vitest';
import { readScreenTree } from '#shared/screen/tree.ts';
import { APPROVER_TOKEN, startBrowserWorld } from '#test/support/browser-world.ts';
import { runConformance } from '#test/support/conformance.ts';
import { DIST } from '#test/support/environment.ts';
import { runStudio, scratchFolder } from '#test/support/processes.ts';
import { connectPeer } from '#test/support/wire-peer.ts';

const wait = (duration_ms) => ({ type: 'wait', params: { duration_ms } });

test.concurrent(
  'awp-conformance finds no failure in the browser world',
  { timeout: 600_000 },
  async ({ expect, onTestFinished }) => {
    const env = { AWP_TOKEN: 'conformance-agent' };
    const world = await startBrowserWorld(
      ['--rate-hz', '2', '--watchdog-ms', '4000', '--approval-ms', '4000'],
      env,
    );
    onTestFinished(() => world.stop());
    const fixture = join(scratchFolder(), 'fixture.json');
    writeFileSync(
      fixture,
      JSON.stringify({
        // Each must outlast the watchdog.
        moves: [wait(6000), wait(6001), wait(6002)],
        extended_min_ms: 6000,
        invalid: { type: 'pointer_click', params: { x_px: -1, y_px: 0 } },
        approver_token: APPROVER_TOKEN,
        approval_action: { type: 'navigate', params: { url: await partnerOf(world.url, env.AWP_TOKEN) } },
      }),
    );
    const suite = await runConformance(
      ['world', world.url, '--fixture', fixture, '--profile', 'gui', '--json'],
      env,
    );
    const { requirements } = JSON.parse(suite.stdout);
    const failures = requirements.filter(({ outcome }) => outcome === 'fail');
    expect(failures, failures.map(({ detail }) => detail).join('\n')).toEqual([]);
    expect(requirements.filter(({ outcome }) => outcome === 'pass').map(({ id }) => id)).toEqual(
      expect.arrayContaining(['AWP-APR-001', 'AWP-APR-003', 'AWP-EMB-003', 'AWP-LIF-005', 'AWP-SAF-004']),
    );
    expect(world.output.stderr).toBe('');
  },
);

/** The sample site's second origin, to which `/offers` redirects. */
async function partnerOf(url, token = undefined) {
  const peer = await connectPeer(url, token);
  peer.close();
  const [site] = peer.manifest.extensions['x-example.allowlist'].origins;
  return (await fetch(`${site}/offers`, { redirect: 'manual' })).headers.get('location');
}

test.concurrent('the browser world leaves its allowlist, and takes a password, only with approval', async ({
  expect,
  onTestFinished,
}) => {
  const { connect } = await import(pathToFileURL(join(DIST, 'node/index.js')).href);
  const world = await startBrowserWorld(['--scale', '2', '--rate-hz', '10']);
  onTestFinished(() => world.stop());
  const [record, report] = ['run.mcap', 'report.html'].map((name) => join(scratchFolder(), name));
  const [agent, approver] = [
    await connect(world.url, { record }),
    await connectPeer(world.url, APPROVER_TOKEN),
  ];
  const [site] = agent.manifest.extensions['x-example.allowlist'].origins;
  const partner = await partnerOf(world.url);

  const look = async () => {
    const { seq } = await agent.observe('a11y_tree');
    for await (const frame of agent.frames('a11y_tree'))
      if (frame.seq > seq) return readScreenTree(frame.value);
  };
  const click = async (name, button = 'left') => {
    const { box } = (await look()).nodes.find((node) => node.name === name && node.role !== 'text');
    return agent.act('pointer_click', { x_px: box.x + box.width / 2, y_px: box.y + box.height / 2, button });
  };
  const decided = async (decision, type, params) => {
    const action = await agent.submit(type, params);
    await approver.call('ping', { origin_ns: 0 });
    const { approval_id } = approver.notices('safety.approval_requested').at(-1);
    await approver.call('safety.approval.respond', { approval_id, decision });
    return action.ended();
  };

  const blocked = { state: 'failed', reason: 'x-example.off_allowlist' };
  expect(await click('Hotels')).toMatchObject(blocked);
  expect(await click('Offers')).toMatchObject({ ...blocked, detail: expect.stringContaining(partner) });
  expect(await agent.act('navigate', { url: `${site}/offers` })).toMatchObject(blocked);
  await expect(agent.act('navigate', { url: 'about:blank' })).rejects.toMatchObject({ kind: 'refused' });
  expect(approver.notices('safety.approval_requested')).toEqual([]);
  expect(await decided('deny', 'navigate', { url: partner })).toMatchObject({ reason: 'approval_denied' });
  expect((await look()).url).toBe(`${site}/`);
  expect(await decided('approve', 'navigate', { url: partner })).toMatchObject({ state: 'completed' });
  expect((await look()).url).toBe(partner);
  // The approval ends with the visit.
  expect(await agent.act('navigate', { url: site })).toMatchObject({ state: 'completed' });
  expect(await click('Hotels')).toMatchObject(blocked);

  expect(await click('Hotels', 'middle')).toMatchObject({ reason: 'x-example.new_tab' });
  // If Control stayed down, no text would be typed below.
  expect(await agent.act('key_input', { keys: ['Control', 'Nope'] })).toMatchObject({ state: 'failed' });

  const secret = 'correct horse';
  await click('Password');
  for (const typed of [{ text: 'x' }, { keys: ['KeyX'] }])
    expect(await agent.act('key_input', typed)).toMatchObject({ reason: 'x-example.password_field' });
  await look();
  expect(await decided('approve', 'enter_secret', { secret })).toMatchObject({ state: 'completed' });
  // Typed where the page shows it, it comes back in the tree.
  await click('Name');
  await agent.act('key_input', { text: secret });
  expect((await look()).nodes.map(({ value }) => value)).toContain(secret);
  await agent.close();

  const { openRecording } = await import(pathToFileURL(join(DIST, 'node/index.js')).href);
  const recording = await openRecording(record);
  let trees = '';
  for await (const { value } of recording.frames('a11y_tree')) trees += JSON.stringify(value);
  await recording.close();
  expect(trees).toContain('"value":"[redacted:');
  expect(trees).not.toContain(secret);
  expect(await runStudio(['check', record, '--profile', 'gui'])).toMatchObject({ code: 0 });
  expect(await runStudio(['export', record, '--format', 'report', '--out', report])).toMatchObject({
    code: 0,
  });
  const page = readFileSync(report, 'utf8').replace(/;base64,[^"]*/g, '');
  expect(page).toContain('Click · link “Hotels”');
  expect(page).toContain('Type a secret · textbox “Password”');
  expect(page).toContain('<svg viewBox="0 0 800 500">');
  expect(page).not.toContain(secret);
  expect(world.output.stderr).toBe('');
});
