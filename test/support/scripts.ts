import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runStudio, scratchFolder } from './processes.ts';

export const scratchFile = (name) => join(scratchFolder(), name);

/** Plays a script, given as itself or by its path. Resolves with how `run` ended, and its recording as `out`. */
export async function playScript(url, script) {
  const [path, out] = [
    typeof script === 'string' ? script : scratchFile('script.json'),
    scratchFile('run.mcap'),
  ];
  if (path !== script) writeFileSync(path, JSON.stringify(script));
  const ended = await runStudio(['run', url, '--script', path, '--out', out]);
  return { ...ended, out, lines: ended.stdout.trim().split('\n') };
}
