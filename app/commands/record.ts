import { rm } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type { Command } from 'commander';
import { addressOf } from '#main/awp/link/address-flags.ts';
import { recordToFile } from '#main/studio/file-recording.ts';
import { ScriptedAgent } from '#main/control/script/scripted-agent.ts';
import { blockSleep } from '#main/system/sleep-blocker.ts';
import { LONGEST_TIMER_MS } from '#main/system/timing.ts';
import { defaultChoices } from '#shared/awp/choices.ts';
import { formatCount } from '#shared/base/format.ts';
import { formatProblem } from '#shared/base/problem.ts';
import { ENTRIES } from './entries.ts';
import { EXIT_AT_FAULT, interrupted, secondsOption, tokenOption, withAddressOptions } from './conventions.ts';
import { noticePrinter } from './notice-printer.ts';
import type { WorldOptions } from './studio-options.ts';

async function record(url: string, options: WorldOptions & { out: string; seconds?: number }): Promise<void> {
  const { out, token, seconds = Infinity } = options;
  const ending = new AbortController();
  const { signal } = ending;
  void interrupted().then(() => ending.abort());
  const recording = await recordToFile(out, ENTRIES.dataWorker, token);
  const printNotice = noticePrinter();
  let frames = 0;
  const observer = new ScriptedAgent({
    address: addressOf(url, options),
    token,
    room: recording.room,
    record(entry) {
      if (entry.kind === 'frame') frames += 1;
      recording.record(entry);
      if (entry.kind === 'studio') printNotice(recording.redactor.scrub(entry));
    },
  });

  try {
    const choices = defaultChoices(await observer.link.connect(), 'observer');
    await observer.open(choices, signal);
    blockSleep(true);
    console.error(`Recording ${formatCount(choices.subscribe.length, 'channel')} to ${out}. Ctrl+C stops.`);
    const timeIsUp =
      seconds * 1000 > LONGEST_TIMER_MS ? [] : [setTimeout(seconds * 1000, undefined, { signal })];
    await Promise.race([observer.failed(signal), recording.failed(signal), ...timeIsUp]).catch(
      () => undefined,
    );
    const { phase, problem } = observer.link.status;
    if (phase === 'failed' && problem) {
      console.error(formatProblem(recording.redactor.scrub(problem)));
      process.exitCode = EXIT_AT_FAULT;
    }
  } finally {
    ending.abort();
    await observer.close();
    await recording.close();
    // A world that was never reached leaves no file in the way of the next try.
    if (!observer.link.manifest) await rm(out);
  }
  console.log(`${formatCount(frames, 'frame')} in ${out}`);
}

export function registerRecord(program: Command): void {
  const command = program
    .command('record')
    .description('record every channel of a world as an observer; exit 1 if the session is lost')
    .argument('<url>', 'the world’s ws:// or wss:// address')
    .requiredOption('--out <file>', 'the MCAP file to write; it must not exist')
    .addOption(secondsOption('--seconds <seconds>', 'stop after this long, instead of at Ctrl+C'))
    .addOption(tokenOption('bearer token for the world'));
  withAddressOptions(command).action(record);
}
