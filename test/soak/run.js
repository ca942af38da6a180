// npm run soak -- --minutes 30. docs/faults.md has the method.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { runnerImport } from 'vite';

const LEAST_MINUTES = 0.25;
const EXIT_COULD_NOT_RUN = 2;

function parseMinutes(text) {
  if (!(Number(text) >= LEAST_MINUTES && Number.isFinite(Number(text))))
    throw new InvalidArgumentError(`It is a number, ${LEAST_MINUTES} or more.`);
  return Number(text);
}

const { minutes } = new Command('npm run soak --')
  .description(
    'Records Depot and a tapped agent in the desktop app, and checks memory, disk and what is recorded.',
  )
  .option('--minutes <number>', 'how long to run', parseMinutes, 30)
  .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT_COULD_NOT_RUN))
  .parse()
  .opts();

try {
  if (process.platform !== 'linux') throw new Error('The soak reads /proc, so it runs on Linux only.');
  if (process.env.DISPLAY) {
    const { module } = await runnerImport(join(import.meta.dirname, 'soak.ts'));
    process.exitCode = (await module.soak(minutes)) ? 0 : 1;
  } else {
    const again = ['-a', '-s', '-screen 0 1920x1200x24', ...process.argv];
    const { status, error } = spawnSync('xvfb-run', again, { stdio: 'inherit' });
    if (error) throw new Error('The soak needs a display, or xvfb-run.');
    process.exitCode = status ?? EXIT_COULD_NOT_RUN;
  }
} catch (error) {
  console.error(error);
  process.exitCode = EXIT_COULD_NOT_RUN;
}
