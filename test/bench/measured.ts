import { readFileSync } from 'node:fs';
import { expect } from '../e2e/fixtures.ts';
import { start } from '../support/processes.ts';

/** From the start of a process to its end, with the most memory that it had. */
export async function measured(command, args) {
  const startMs = performance.now();
  const { child, ended } = start(command, args, {});
  let peakMb = 0;
  const watch = setInterval(() => {
    if (child.exitCode !== null) return;
    peakMb =
      Number(/^VmHWM:\s+(\d+)/m.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))?.[1] ?? 0) / 1000 ||
      peakMb;
  }, 20);
  const { code, stdout, stderr } = await ended.finally(() => clearInterval(watch));
  expect(code, stderr).toBe(0);
  return { tookMs: performance.now() - startMs, peakMb, stdout, stderr };
}
