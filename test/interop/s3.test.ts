import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { recordAgents } from '../support/many-agents.ts';
import { runStudio, scratchFolder, startServer } from '../support/processes.ts';
import { incompressible } from '../support/recorded-session.ts';
import { rclone } from '../tiers/rclone.js';

const [KEY_ID, SECRET] = ['STUDIOKEY', 'hush/hush+hush'];
const KEY = "day 1/run+(a)!'é.mcap";

test('a recording is read from rclone’s S3 server, by variables or a profile, and no key comes out', async () => {
  const [root, folder] = [scratchFolder(), scratchFolder()];
  const padding = (seq) => incompressible(40_000, seq % 256).toString('base64');
  const file = await recordAgents(['ann'], { frames: 400, padding });
  mkdirSync(join(root, 'runs/day 1'), { recursive: true });
  copyFileSync(file, join(root, 'runs', KEY));
  const flags = ['--addr', '127.0.0.1:0', '--auth-key', `${KEY_ID},${SECRET}`, '--cache-dir', folder];
  const server = await startServer(rclone(), [
    'serve',
    's3',
    root,
    ...flags,
    '--config',
    join(folder, 'rclone.conf'),
  ]);
  onTestFinished(() => server.stop());
  const endpoint = /^http:\/\/[\d.:]+/.exec(server.url)[0];

  const [config, keys] = [join(folder, 'config'), join(folder, 'credentials')];
  writeFileSync(config, `[profile lab]\nendpoint_url = ${endpoint}\n`);
  writeFileSync(keys, `[lab]\naws_access_key_id = ${KEY_ID}\naws_secret_access_key = ${SECRET}\n`);
  const inherited = Object.keys(process.env).filter((name) => name.startsWith('AWS_'));
  const files = {
    ...Object.fromEntries(inherited.map((name) => [name, ''])),
    AWS_CONFIG_FILE: config,
    AWS_SHARED_CREDENTIALS_FILE: keys,
  };
  const variables = {
    ...files,
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: KEY_ID,
    AWS_SECRET_ACCESS_KEY: SECRET,
  };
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
