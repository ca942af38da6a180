import { rm } from 'node:fs/promises';
import { Option, type Command } from 'commander';
import { addressOf, type AddressOptions } from '#main/awp/link/address-flags.ts';
import { clampRange } from '#main/analysis/exports/export-run.ts';
import { isWorldUrl } from '#main/analysis/inspect-world.ts';
import { chooseSession, withSession } from '#main/analysis/queries/one-session.ts';
import { startShadow } from '#main/bridges/shadow/bridge.ts';
import { observeWorld } from '#main/bridges/shadow/live-original.ts';
import type { Original } from '#main/bridges/shadow/original.ts';
import { recordedOriginal } from '#main/bridges/shadow/recorded-original.ts';
import { requireAwp } from '#main/recording/not-ours.ts';
import type { CommandRecording } from '#main/sources/command-recording.ts';
import { recordToFile, recordToLibrary } from '#main/studio/file-recording.ts';
import { blockSleep } from '#main/system/sleep-blocker.ts';
import { deferred } from '#main/system/waiting.ts';
import type { TimeModel } from '#shared/awp/schemas/common.ts';
import { printable } from '#shared/base/format.ts';
import { formatProblem, toProblem } from '#shared/base/problem.ts';
import {
  EXIT_AT_FAULT,
  interrupted,
  interruption,
  modeOption,
  portOption,
  secondsOption,
  tokenOption,
  withAddressOptions,
} from './conventions.ts';
import { ENTRIES } from './entries.ts';
import { withFile, WITHOUT_FINDINGS } from './file-conventions.ts';

const DEFAULT_PORT = 8760;

interface ShadowOptions extends AddressOptions {
  out?: string;
  port: number;
  once?: boolean;
  agentToken?: string;
  token?: string;
  mode?: TimeModel;
  session?: string;
  from?: number;
  to?: number;
}

type Serve = (original: Original, endings?: Promise<unknown>[]) => Promise<void>;

const say = (sentence: string) => console.error(printable(sentence));

async function serve(
  original: Original,
  recording: CommandRecording,
  options: ShadowOptions,
  endings: Promise<unknown>[],
) {
  const done = deferred();
  let sessions = 0;
  const shadow = await startShadow(original, {
    port: options.port,
    token: options.agentToken,
    record: recording.record,
    onError: (error) => console.error(formatProblem(toProblem(error))),
    onSession(change, agent) {
      if (change === 'played out') say(`The recording has ended, so the session of ${agent} is closed.`);
      else say(`The session of ${agent} has ${change}.`);
      sessions += { opened: 1, closed: -1, 'played out': 0 }[change];
      blockSleep(sessions > 0);
      if (options.once && sessions === 0) done.resolve();
    },
  });
  console.log(shadow.url);
  const { world } = original.manifest;
  say(
    `A shadow of ${world.name}, in ${original.mode}. No action reaches a world. Recording to ${recording.place}.`,
  );
  // A shadow run that is not recorded is of no use. Closing the recording says why.
  const ended = new AbortController();
  await Promise.race([done.promise, recording.failed(ended.signal), ...endings]);
  ended.abort();
  await shadow.close();
}

async function shadowWorld(url: string, options: ShadowOptions, { redactor }: CommandRecording, use: Serve) {
  const original = await observeWorld({
    address: addressOf(url, options),
    token: options.token,
    mode: options.mode,
    redact: (entry) => redactor.redact(entry),
    onOverflow: () => say('No agent is keeping up with the world, so its oldest ticks are being dropped.'),
  });
  const lost = original.failed.then((problem) => {
    console.error(formatProblem(redactor.scrub(problem)));
    process.exitCode = EXIT_AT_FAULT;
  });
  await use(original, [lost]).finally(() => original.close());
}

const shadowFile = (path: string, { session: asked, from = 0, to = Infinity }: ShadowOptions, use: Serve) =>
  withFile(
    path,
    (file) => {
      requireAwp(file.source);
      const range = clampRange(file.subject(), { fromNs: from * 1e9, toNs: to * 1e9 });
      const chosen = chooseSession(file.source, range, asked);
      for (const { detail } of file.source.fold.losses.within(range)) say(detail);
      return withSession(file.source, chosen, interruption(), (source) => {
        const session = source.fold.sessions.at(chosen.openedNs) ?? chosen;
        return use(recordedOriginal(file.status.name, { source, session, range }));
      });
    },
    WITHOUT_FINDINGS,
  );

async function shadow(target: string, options: ShadowOptions, command: Command): Promise<void> {
  const { out, token, agentToken, session, from, to, mode } = options;
  const isLive = isWorldUrl(target);
  if (isLive && (session ?? from ?? to) !== undefined)
    command.error('error: --session, --from and --to are for a file, not a live world');
  if (!isLive && mode) command.error('error: --mode is for a live world; a file is played in its own');
  if (agentToken === '') command.error('error: --agent-token is empty');

  const stopped = interrupted();
  const recording = await (out === undefined
    ? recordToLibrary(ENTRIES.dataWorker, token)
    : recordToFile(out, ENTRIES.dataWorker, token));
  recording.redactor.protect(agentToken);
  let hasRecords = false;
  const record: CommandRecording['record'] = (entry) => {
    hasRecords = true;
    recording.record(entry);
  };
  const use: Serve = (original, endings = []) =>
    serve(original, { ...recording, record }, options, [stopped, ...endings]);
  const run = isLive ? shadowWorld(target, options, recording, use) : shadowFile(target, options, use);
  await run.finally(async () => {
    await recording.close();
    // An empty recording would stand in the way of the next try.
    if (!hasRecords && out !== undefined) await rm(out);
    if (hasRecords) console.log(recording.place);
  });
}

export function registerShadow(program: Command): void {
  const command = program
    .command('shadow')
    .description(
      'give an agent the observations of a live world or a recording; its actions are only recorded',
    )
    .argument('<url|file>', 'a world’s ws:// or wss:// address, or a recording by path or URL')
    .option('--out <file>', 'record to this MCAP file, instead of the library')
    .addOption(portOption(DEFAULT_PORT))
    .option('--once', 'exit when the first agent has finished')
    .addOption(
      new Option('--agent-token <token>', 'bearer token that agents must present').env('AWP_AGENT_TOKEN'),
    )
    .option('--session <id>', 'the session to play, of a file that holds several')
    .addOption(secondsOption('--from <time>', 'where to begin, in seconds or as `info` prints it'))
    .addOption(secondsOption('--to <time>', 'where to end'))
    .addOption(modeOption('time model to observe a live world in, instead of its first'))
    .addOption(tokenOption('bearer token for the live world'));
  withAddressOptions(command).action(shadow);
}
