import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { eventually, problemOf } from '#test/support/links.ts';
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
  expect(splitCommand("/home/o'brien/agent --fast")).toEqual(["/home/o'brien/agent", '--fast']);
});

test('passes the token by environment, arguments as they are, and none of the operator’s tokens', async () => {
  for (const name of ['AWP_APPROVER_TOKEN', 'AWP_TOKEN_ARM']) vi.stubEnv(name, 'mine');
  onTestFinished(() => void vi.unstubAllEnvs());
  const out = join(scratchFolder(), 'seen.json');
  const script =
    'const { argv, env } = process; fs.writeFileSync(argv[1], JSON.stringify([argv[2], env.AWP_TRANSFER_TOKEN, env.AWP_APPROVER_TOKEN ?? env.AWP_TOKEN_ARM]))';
  await runHandBack(node(script, out, '$AWP_TRANSFER_TOKEN; *'), OFFER, vi.fn());
  expect(JSON.parse(readFileSync(out, 'utf8'))).toEqual(['$AWP_TRANSFER_TOKEN; *', OFFER.token, null]);
});

test.each([
  [
    node('console.error("bad", process.env.AWP_TRANSFER_TOKEN); process.exit(3)'),
    'It ended with code 3. bad [token]',
  ],
  [[join(scratchFolder(), 'absent')], 'It could not be started'],
])('says why a command failed: %#', async (command, words) => {
  expect((await problemOf(runHandBack(command, OFFER, vi.fn()))).detail).toContain(words);
});

test('leaves an agent that runs in the foreground running, and tells of its failure when that comes', async () => {
  const fail = join(scratchFolder(), 'fail');
  const agent = `setInterval(() => fs.existsSync(process.argv[1]) && (console.error('lost'), process.exit(4)), 20);
    setTimeout(process.exit, 60_000)`;
  const onLateFailure = vi.fn();
  await runHandBack(node(agent, fail), OFFER, onLateFailure);
  expect(onLateFailure).not.toHaveBeenCalled();
  writeFileSync(fail, '');
  await eventually(() =>
    expect(onLateFailure.mock.lastCall).toMatchObject([{ detail: 'It ended with code 4. lost' }]),
  );
});
