import { join } from 'node:path';
import { rclone } from '../tiers/rclone.js';
import { scratchFolder, startServer } from './processes.ts';

export const [KEY_ID, SECRET] = ['STUDIOKEY', 'hush/hush+hush'];

/** Serves each folder of `root` as a bucket. `env` leads to it alone, whatever this machine's own AWS settings are. */
export async function serveBuckets(root, later) {
  const folder = scratchFolder();
  const flags = ['--addr', '127.0.0.1:0', '--auth-key', `${KEY_ID},${SECRET}`, '--cache-dir', folder];
  const server = await startServer(rclone(), [
    'serve',
    's3',
    root,
    ...flags,
    '--config',
    join(folder, 'rclone.conf'),
  ]);
  later(() => server.stop());
  const endpoint = /^http:\/\/[\d.:]+/.exec(server.url)[0];
  const inherited = Object.keys(process.env).filter((name) => name.startsWith('AWS_'));
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, ''])),
    AWS_CONFIG_FILE: join(folder, 'config'),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, 'credentials'),
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: KEY_ID,
    AWS_SECRET_ACCESS_KEY: SECRET,
  };
  return { endpoint, env };
}
