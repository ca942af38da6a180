import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '#test/support/processes.ts';
import { AppLog } from './app-log.ts';

test.each([
  [
    'a"b/c+d=e1',
    'sent a"b/c+d=e1, "a\\"b/c+d=e1" and ?a%22b%2Fc%2Bd%3De1',
    'sent [redacted], "[redacted]" and ?[redacted]',
  ],
  ['dev', 'the device refused dev.', 'the device refused [redacted].'],
  ['', '{"session_token": "unknown"} Bearer other', '{"session_token": "[redacted]"} Bearer [redacted]'],
])('knowing “%s”, it censors %s', (secret, text, expected) => {
  const log = new AppLog(scratchFolder());
  log.protect(secret);
  log.info(text);
  expect(log.tail(1).split(' info ')[1]).toBe(expected);
});

test('keeps two files of about 1 MiB, which only their owner can read', () => {
  const log = new AppLog(scratchFolder());
  for (let count = 0; count < 500; count++) log.info(count, 'x'.repeat(10_000));
  const files = readdirSync(dirname(log.path)).map((name) => statSync(join(dirname(log.path), name)));
  expect(files.map(({ size }) => size < 2 ** 20 + 10_000)).toEqual([true, true]);
  if (process.platform !== 'win32') expect(files.map(({ mode }) => mode & 0o777)).toEqual([0o600, 0o600]);
  expect(log.tail(1)).toContain(' 499 ');
});
