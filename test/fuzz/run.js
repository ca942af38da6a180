// Runs the properties of `npm test` for longer, from another seed.
import { execFileSync, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { unmet } from '../tiers/needs.js';

const FILES = ['test/fuzz', 'shared/awp/frames.test.ts'];
const root = join(import.meta.dirname, '../..');

const { values } = parseArgs({
  options: {
    seconds: { type: 'string', default: '120' },
    seed: { type: 'string', default: String(randomInt(2 ** 31)) },
    only: { type: 'string', default: '' },
  },
});
const [seconds, seed] = [Number(values.seconds), Number(values.seed)];
if (!(seconds > 0) || !Number.isInteger(seed)) {
  console.error('Usage: npm run fuzz -- [--seconds N] [--seed S] [--only PART_OF_A_NAME]');
  process.exit(2);
}

const [lack] = await unmet(['peers']);
if (lack) console.log(`ROS 2's and Foxglove's messages are left out. ${lack}`);
else FILES.push('test/interop/message-fuzz.test.ts');

const vitest = (command, ...args) => [
  join(root, 'node_modules/vitest/vitest.mjs'),
  ...[command, ...FILES, '--project=unit', '--project=interop', '--testNamePattern', values.only, ...args],
];
const listed = execFileSync(process.execPath, vitest('list', '--json'), { cwd: root, encoding: 'utf8' });
const count = JSON.parse(listed).length;
const again = `npm run fuzz -- --seconds ${seconds} --seed ${seed}${values.only && ` --only '${values.only}'`}`;

// Said first too, since a parser that hangs leaves no last word.
console.log(`${count} properties share ${seconds} s. To repeat: ${again}`);
const { status } = spawnSync(
  process.execPath,
  vitest('run', '--no-file-parallelism', '--testTimeout=0', '--reporter=verbose'),
  {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, FUZZ_SEED: String(seed), FUZZ_PROPERTY_MS: String((1000 * seconds) / count) },
  },
);
console.log(`${status === 0 ? 'Nothing was found' : 'A property failed'}. To repeat: ${again}`);
process.exitCode = status === 0 ? 0 : 1;
