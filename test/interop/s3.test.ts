import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { KEY_ID, SECRET, serveBuckets } from '../support/buckets.ts';
import { recordAgents } from '../support/many-agents.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { dataService, incompressible } from '../support/recorded-session.ts';
import { reachingAgent, recordSeeds } from '../support/scored-runs.ts';

const KEY = "day 1/run+(a)!'é.mcap";

test('a recording is read from rclone’s S3 server, by variables or a profile, and no key comes out', async () => {
  const root = scratchFolder();
  const padding = (seq) => incompressible(40_000, seq % 256).toString('base64');
  const file = await recordAgents(['ann'], { frames: 400, padding });
  mkdirSync(join(root, 'runs/day 1'), { recursive: true });
  copyFileSync(file, join(root, 'runs', KEY));
  const { endpoint, env: variables } = await serveBuckets(root, onTestFinished);
  writeFileSync(variables.AWS_CONFIG_FILE, `[profile lab]\nendpoint_url = ${endpoint}\n`);
  writeFileSync(
    variables.AWS_SHARED_CREDENTIALS_FILE,
    `[lab]\naws_access_key_id = ${KEY_ID}\naws_secret_access_key = ${SECRET}\n`,
  );
  const files = { ...variables, AWS_ENDPOINT_URL: '', AWS_ACCESS_KEY_ID: '', AWS_SECRET_ACCESS_KEY: '' };
  async function csvOf(address, env = {}) {
    const out = join(scratchFolder(), 'out.csv');
    const ran = await runStudio(
      ['export', address, '--format', 'csv', '--from', '0.3', '--to', '0.302', '--out', out],
      env,
    );
    return { ...ran, csv: ran.code === 0 && readFileSync(out, 'utf8') };
  }

  const address = `s3://runs/${KEY}`;
  const runs = await Promise.all([
    csvOf(file),
    csvOf(address, variables),
    csvOf(address, { ...files, AWS_PROFILE: 'lab' }),
    csvOf(address, { ...variables, AWS_SECRET_ACCESS_KEY: 'hush-wrong' }),
  ]);
  const [local, byVariables, byProfile, refused] = runs;
  expect(local.csv).toContain('eyes-of-ann,296');
  expect([byVariables.csv, byProfile.csv]).toEqual([local.csv, local.csv]);
  expect(refused).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('key or signature may be wrong'),
  });
  expect(JSON.stringify(runs.map(({ stdout, stderr }) => stdout + stderr))).not.toMatch(/hush|STUDIOKEY/);
});

test('the runs under a prefix are those of the same folder, a library’s segments included', async () => {
  const [root, service] = [scratchFolder(), dataService()];
  const folder = join(root, 'fleet/a b+c');
  await recordSeeds(join(folder, KEY), '1.0', [1, 2], (seed) => seed / 10);
  await service.openLibrary(folder, 100e6);
  const agent = reachingAgent({ service, place: 'library' }).open({ seed: 3 });
  for (let mark = 0; mark < 4; mark++) agent.talk.frame(incompressible(3e6, mark), { channel_id: 9 });
  agent.move([0.3]);
  await agent.close();
  expect(
    readdirSync(join(folder, 'recordings/source')).filter((name) => name.endsWith('.mcap')).length,
  ).toBeGreaterThan(1);

  const { env } = await serveBuckets(root, onTestFinished);
  async function runsAt(place) {
    const { code, stdout, stderr } = await runStudio(
      ['runs', place, '--metric', 'miss=last(joints.distance_m)', '--json'],
      env,
    );
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout).runs.map(({ id, seed, metrics }) => [id, seed, metrics.miss]);
  }
  const [local, remote] = await Promise.all([runsAt(folder), runsAt('s3://fleet/a b+c')]);
  expect(local.map(([, ...rest]) => rest)).toEqual([
    [1, 0.1],
    [2, 0.2],
    [3, 0.3],
  ]);
  expect(remote).toEqual(local);
});
