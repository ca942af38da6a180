import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const GAME = fileURLToPath(new URL('../../examples/a2g-game/game.js', import.meta.url));

/** Runs the example game against a service. `reports()` are the lines that it has printed, one for each. */
export function startPond(url, askMs = 200) {
  const child = spawn(process.execPath, [GAME, url, '--ask-ms', String(askMs)]);
  const ended = once(child, 'close');
  let stdout = '';
  child.stdout.on('data', (text) => (stdout += text));
  const stop = () => {
    child.kill();
    return ended;
  };
  return { reports: () => stdout.split('\n').filter(Boolean), stop };
}
