import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { problemOf } from '#test/support/links.ts';
import { scratchFolder } from '#test/support/processes.ts';
import { runHandBack, splitCommand } from './hand-back.ts';

const OFFER = { token: 'tt_a_transfer_token', url: 'ws://127.0.0.1:1', embodiment: 'arm_01' };
const node = (script, ...args) => [process.execPath, '-e', script, ...args];

test('splits a command at spaces outside quotes, and expands nothing', () => {
  expect(splitCommand(` "my agent" --name='a "b"' C:\\x $HOME "" `)).toEqual([
    'my agent',
    '--name=a "b"',
    'C:\\x',
    '$HOME',
    '',
  ]);
});

test('passes the token by environment, arguments as they are, and none of the operator’s tokens', async () => {
  vi.stubEnv('AWP_APPROVER_TOKEN', 'mine');
  onTestFinished(() => void vi.unstubAllEnvs());
  const out = join(scratchFolder(), 'seen.json');
  const script =
    'const { argv, env } = process; fs.writeFileSync(argv[1], JSON.stringify([argv[2], env.AWP_TRANSFER_TOKEN, env.AWP_APPROVER_TOKEN]))';
  await runHandBack({ argv: node(script, out, '$AWP_TRANSFER_TOKEN; *') }, OFFER);
  expect(JSON.parse(readFileSync(out, 'utf8'))).toEqual(['$AWP_TRANSFER_TOKEN; *', OFFER.token, null]);
});

test.each([
  [
    { argv: node('console.error("bad", process.env.AWP_TRANSFER_TOKEN); process.exit(3)') },
    'It ended with code 3. bad [token]',
  ],
  [{ argv: node('setInterval(() => {}, 1000)'), timeoutMs: 100 }, 'It was stopped after 0.1 s.'],
  [{ argv: [join(scratchFolder(), 'absent')] }, 'It could not be started'],
])('says why a command failed: %#', async (command, words) => {
  expect((await problemOf(runHandBack(command, OFFER))).detail).toContain(words);
});
