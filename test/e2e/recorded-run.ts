import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runStudio, scratchFolder } from '../support/processes.ts';
import { expect } from './fixtures.ts';

/** Plays a script in a world, stops that world, and returns the path of the agent's recording. */
export async function recordRun(world, script) {
  const [scriptPath, recording] = ['script.json', 'run.mcap'].map((file) => join(scratchFolder(), file));
  writeFileSync(scriptPath, JSON.stringify(script));
  const run = await runStudio(['run', world.url, '--script', scriptPath, '--out', recording]);
  await world.stop();
  expect(run).toMatchObject({ code: 0 });
  return recording;
}
