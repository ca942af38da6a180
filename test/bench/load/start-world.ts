import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createBirpc } from 'birpc';

export async function end(child, signal = 'SIGTERM') {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, 'exit');
}

/** Starts the load world with these channels, and returns its controls. */
export async function startLoadWorld(channels) {
  const child = fork(join(import.meta.dirname, 'world.js'), [JSON.stringify(channels)], { execArgv: [] });
  await once(child, 'message');
  const carrier = { post: (message) => child.send(message), on: (receive) => child.on('message', receive) };
  const { url, streaming, flood, drained, play, heard } = createBirpc({}, { ...carrier, timeout: -1 });
  return { url: await url(), streaming, flood, drained, play, heard, stop: () => end(child) };
}
