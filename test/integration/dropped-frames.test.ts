import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { recordToFile } from '#main/studio/file-recording.ts';
import { ROOT } from '../support/environment.ts';
import { runStudio, scratchFolder } from '../support/processes.ts';

test('a command’s recording says at once that it drops frames, fails at its end, and is not complete', async () => {
  const path = join(scratchFolder(), 'run.mcap');
  const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
  vi.stubEnv('AWP_STUDIO_HOME', scratchFolder());
  onTestFinished(() => {
    stderr.mockRestore();
    vi.unstubAllEnvs();
    rmSync(path);
  });
  const recording = await recordToFile(
    path,
    pathToFileURL(join(ROOT, 'dist/node/data-worker.js')),
    undefined,
  );

  // The store acknowledges nothing until this thread yields, as if its disk had stalled.
  const payload = new Uint8Array(16 * 2 ** 20);
  for (let seq = 1; seq <= 20; seq++) {
    const frame = { channel_id: 1, seq, ts_mono_ns: 0, flags: 1, payload };
    recording.record({ kind: 'frame', connection: 1, author: 'world', binding: 'stream', frame });
  }
  expect(stderr.mock.calls).toEqual([[expect.stringContaining('frames are being left out')]]);
  const dropped = expect.stringContaining('dropped 4 frames');
  await expect(recording.close()).rejects.toMatchObject({ problem: { detail: dropped } });
  expect(JSON.parse((await runStudio(['info', path, '--json'])).stdout)).toMatchObject({
    complete: false,
    losses: [dropped],
  });
});
