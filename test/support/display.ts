import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** Starts an X server on a free display. `size` is such as `1920x1200`. */
export async function startXvfb(size, ...more) {
  const args = ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', `${size}x24`, ...more];
  const server = spawn('Xvfb', args, { stdio: ['ignore', 'pipe', 'ignore'] });
  await once(server, 'spawn');
  const [number] = await once(server.stdout, 'data');
  return { display: `:${String(number).trim()}`, stop: () => server.kill() };
}
