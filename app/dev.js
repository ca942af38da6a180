// `npm run dev [-- ARGUMENTS]`: Vite serves the page and updates it in place; other edits restart the app.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { join } from 'node:path';
import { createBuilder, createServer } from 'vite';

/** An edit to `shared` ends two builds, which should cost one restart. */
const SETTLE_MS = 300;

const root = join(import.meta.dirname, '..');
const configFile = join(root, 'vite.config.ts');
// Apart from the real build, so that neither the tests nor a package can pick it up.
const outDir = join(root, 'dist/.dev');

if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
  console.error('`npm run dev` opens a window, and there is no display.');
  process.exit(2);
}

const host = '127.0.0.1';
// The page is not on Vite's origin, so its port must be known before Vite starts.
const server = createHttpServer().listen(0, host);
await once(server, 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
const vite = await createServer({
  configFile,
  server: { middlewareMode: true, ws: { server, host, clientPort: port } },
});
server.on('request', vite.middlewares);

/** @type {import('node:child_process').ChildProcess | undefined} */
let studio;

async function stopStudio() {
  if (!studio) return;
  const running = studio.removeAllListeners('exit');
  studio = undefined;
  // On Windows a signal would end it before it had closed its sessions.
  running.send('quit', () => undefined);
  await once(running, 'exit');
}

async function restartStudio() {
  await stopStudio();
  console.error('Starting the studio…');
  studio = spawn(process.execPath, [join(outDir, 'node/cli.js'), ...process.argv.slice(2)], {
    // With a home of its own, it does not hand itself to an installed studio.
    env: { AWP_STUDIO_HOME: join(outDir, 'home'), ...process.env },
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
  }).on('exit', (code) => {
    if (code === 0) process.exit();
    studio = undefined;
    console.error('Waiting for an edit…');
  });
}

const names = ['node', 'preload'];
const builder = await createBuilder({
  configFile,
  define: { DEV_SERVER: JSON.stringify(`http://${host}:${port}`) },
  environments: Object.fromEntries(
    names.map((name) => [name, { build: { outDir: join(outDir, name), watch: {}, license: false } }]),
  ),
});

const unbuilt = new Set(names);
let turn = Promise.resolve();
/** @type {NodeJS.Timeout | undefined} */
let timer;
for (const environment of Object.values(builder.environments).filter(({ name }) => unbuilt.has(name))) {
  const watcher = await builder.build(environment);
  if (!('on' in watcher)) throw new Error('Vite did not start watching.');
  watcher.on('event', ({ code }) => {
    if (code === 'BUNDLE_START') unbuilt.add(environment.name);
    else if (code === 'BUNDLE_END') unbuilt.delete(environment.name);
    else return;
    clearTimeout(timer);
    if (unbuilt.size === 0) timer = setTimeout(() => void (turn = turn.then(restartStudio)), SETTLE_MS);
  });
}

for (const signal of ['SIGINT', 'SIGTERM'])
  process
    .removeAllListeners(signal)
    .once(signal, () => void turn.then(stopStudio).then(() => process.exit()));
