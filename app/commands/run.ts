import type { Command } from 'commander';
import { addressOf, type AddressOptions } from '#main/awp/link/address-flags.ts';
import { recordToFile } from '#main/studio/file-recording.ts';
import { formatStepResult, playScript } from '#main/control/script/play-script.ts';
import { readScript } from '#main/control/script/read-script.ts';
import { blockSleep } from '#main/system/sleep-blocker.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { printable } from '#shared/base/format.ts';
import { formatProblem } from '#shared/base/problem.ts';
import { ENTRIES } from './entries.ts';
import { EXIT_AT_FAULT, interruption, modeOption, tokenOption, withAddressOptions } from './conventions.ts';
import { noticePrinter } from './notice-printer.ts';

interface RunOptions extends AddressOptions {
  script: string;
  out?: string;
  token?: string;
  mode?: TimeModel;
}

export function registerRun(program: Command): void {
  const command = program
    .command('run')
    .description('play a script as an agent; exit 1 if a step ends otherwise than expected')
    .argument('<url>', 'the world’s ws:// or wss:// address')
    .requiredOption('--script <file>', 'the JSON script to play')
    .option('--out <file>', 'record the run to this MCAP file')
    .addOption(modeOption('time model, instead of the script’s'))
    .addOption(tokenOption('bearer token for the world'));
  withAddressOptions(command).action((url: string, options: RunOptions) => run(url, options));
}

async function run(url: string, options: RunOptions): Promise<void> {
  const script = await readScript(options.script);
  const signal = interruption();
  blockSleep(true);
  const printNotice = noticePrinter();
  const recording =
    options.out === undefined
      ? undefined
      : await recordToFile(options.out, ENTRIES.dataWorker, options.token);
  try {
    const isAsExpected = await playScript(script, {
      address: addressOf(url, options),
      token: options.token,
      mode: options.mode,
      room: recording?.room,
      record(entry) {
        printNotice(entry);
        recording?.record(entry);
      },
      signal,
      onWarning: (sentence) => console.error(sentence),
      onStep(result) {
        console.log(formatStepResult(result));
        if (result.detail)
          console.error(printable(`The world says of step ${result.number}: ${result.detail}`));
        if (result.problem && !signal.aborted) console.error(formatProblem(result.problem));
      },
    });
    if (!isAsExpected) process.exitCode = EXIT_AT_FAULT;
  } finally {
    await recording?.close();
  }
}
