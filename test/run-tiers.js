// Runs every tier of tests that this machine can, and says how to enable the others. Under CI none may be skipped.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants, setPriority } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { CHROMIUM, HAS_XVFB, ROOT, unmet } from './tiers/needs.js';

const node = (script, ...args) => [process.execPath, join(ROOT, script), ...args];
const vitest = (project, ...more) =>
  node('node_modules/vitest/vitest.mjs', 'run', '--project', project, ...more);
const playwright = (project, ...more) =>
  node(
    'node_modules/@playwright/test/cli.js',
    'test',
    `--project=${project}`,
    `--output=test-results/${project}`,
    ...more,
  );
const WINDOW = ['electron', 'display'];
const REPEATED_LINES = 70;

const TIERS = {
  conformance: { needs: ['peers', 'chromium'], command: vitest('conformance') },
  unit: { needs: [], command: vitest('unit'), givesWay: true },
  integration: { needs: [], command: vitest('integration'), givesWay: true },
  interop: { needs: ['peers', 'openssl', 'ffmpeg'], command: vitest('interop'), givesWay: true },
  s3: { needs: ['rclone'], command: vitest('s3'), givesWay: true },
  desktop: { needs: ['peers', 'openssl', 'ffmpeg', 'chromium', ...WINDOW], command: playwright('desktop') },
  install: {
    needs: ['linux', 'git', ...WINDOW, ...(process.env.EVERY_FEATURE === '1' ? ['rclone'] : [])],
    command: playwright('install', '--workers=1'),
    usesRegistry: true,
  },
  keychain: { needs: ['peers', 'keyring', ...WINDOW], command: playwright('keychain') },
  browser: { needs: ['peers', 'chromium'], command: playwright('browser') },
  soak: { needs: ['linux', 'ffmpeg', ...WINDOW], command: node('test/soak/run.js', '--minutes', '0.25') },
  quiet: { needs: [], command: vitest('quiet') },
  spark: { needs: ['java', 'spark', 'rclone'], command: vitest('heavy', 'test/heavy/spark') },
  mujoco: { needs: ['peers', 'mujoco', 'egl'], command: vitest('heavy', 'test/heavy/mujoco') },
  lerobot: { needs: ['mujoco', 'egl', 'ffmpeg', 'lerobot'], command: vitest('heavy', 'test/heavy/lerobot') },
};
/** These run only when they are named, or together as `heavy`. */
const HEAVY = ['spark', 'mujoco', 'lerobot'];

/** Stages follow one another. The queues of a stage run side by side, since each tier spends much of its time waiting. */
const STAGES = [
  // The conformance suite must not be starved past a watchdog, so what runs beside it gives way. The soak runs
  // beside no other Electron, which would change its share of their libraries' memory.
  // The unit tests never wait, so they come last and take up the time that the other queues leave.
  [
    ['soak', 'conformance', 'install', 'keychain', 'browser'],
    ['integration', 's3'],
    ['interop', 'unit'],
  ],
  // Its own workers fill the machine.
  [['desktop']],
  [['quiet']],
  [HEAVY],
];

async function run(tier, isAlone) {
  const { needs, command, givesWay, usesRegistry } = TIERS[tier];
  const hints = (await unmet(needs)).map((line) => `\n    ${line}`).join('');
  if (hints !== '')
    return process.env.CI === 'true'
      ? { isFine: false, line: `${tier}: FAILED, since CI may skip nothing${hints}` }
      : { isFine: true, line: `${tier}: skipped${hints}` };

  const startMs = Date.now();
  const env = { ...process.env, CHROMIUM_PATH: CHROMIUM };
  // With it, each of the hundreds of Node processes that a tier starts parses every root certificate first.
  if (!usesRegistry) delete env.NODE_EXTRA_CA_CERTS;
  // Python's peers and Electron's Node each compile their code once, and not at each of their starts.
  delete env.PYTHONDONTWRITEBYTECODE;
  env.NODE_COMPILE_CACHE = join(ROOT, 'node_modules/.cache/compiled');
  if (HAS_XVFB) delete env.DISPLAY;
  const child = spawn(command[0], command.slice(1), {
    cwd: ROOT,
    stdio: isAlone ? 'inherit' : ['ignore', 'pipe', 'pipe'],
    env,
  });
  if (givesWay) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
  const said = [];
  for (const input of isAlone ? [] : [child.stdout, child.stderr])
    createInterface({ input }).on('line', (line) => {
      said.push(`${tier.padEnd(11)} │ ${line}`);
      console.log(said.at(-1));
    });
  const [status] = await once(child, 'exit');
  const tookS = Math.round((Date.now() - startMs) / 1000);
  const line = `${tier}: ${status === 0 ? 'passed' : 'FAILED'} in ${tookS} s`;
  return { isFine: status === 0, line, lastLines: said.slice(-REPEATED_LINES) };
}

const named = process.argv.slice(2).flatMap((name) => (name === 'heavy' ? HEAVY : name));
const asked = named.length > 0 ? named : Object.keys(TIERS).filter((tier) => !HEAVY.includes(tier));
const outcomes = asked
  .filter((tier) => !Object.hasOwn(TIERS, tier))
  .map((tier) => ({
    isFine: false,
    line: `${tier}: no such tier; there are ${Object.keys(TIERS).join(', ')}`,
  }));
for (const queues of STAGES)
  await Promise.all(
    queues.map(async (queue) => {
      for (const tier of queue) if (asked.includes(tier)) outcomes.push(await run(tier, asked.length === 1));
    }),
  );

// A failure would otherwise lie far up, among the lines of the tiers beside and after it.
for (const { isFine, lastLines = [] } of outcomes) if (!isFine) console.log(`\n${lastLines.join('\n')}`);
console.log(`\nTest tiers\n${outcomes.map(({ line }) => `  ${line}`).join('\n')}`);
process.exitCode = outcomes.every(({ isFine }) => isFine) ? 0 : 1;
