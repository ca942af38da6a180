// The built data worker, but a call with `hangsUntil` among its arguments blocks it until that file exists.
import { existsSync, writeFileSync } from 'node:fs';
import { parentPort } from 'node:worker_threads';

await import(new URL('../../dist/node/data-worker.js', import.meta.url));

parentPort.on('message', ({ a: args = [] }) => {
  const path = args.find((arg) => arg?.hangsUntil)?.hangsUntil;
  if (!path) return;
  writeFileSync(`${path}.hung`, '');
  while (!existsSync(path)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
});
