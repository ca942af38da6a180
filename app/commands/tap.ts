import { rm } from 'node:fs/promises';
import type { Command } from 'commander';
import { addressOf, type AddressOptions } from '#main/awp/link/address-flags.ts';
import { recordToFile } from '#main/studio/file-recording.ts';
import { blockSleep } from '#main/system/sleep-blocker.ts';
import { Tap } from '#main/sources/tap/tap.ts';
import type { AgentSink, TappedAgent } from '#main/sources/tap/tapped-agent.ts';
import { DEFAULT_TAP_PORT, type TappedAgentStatus } from '#shared/api/tap.ts';
import { printable } from '#shared/base/format.ts';
import { formatProblem } from '#shared/base/problem.ts';
import { ENTRIES } from './entries.ts';
import { interrupted, parsePort, portOption, withAddressOptions } from './conventions.ts';
import { noticePrinter } from './notice-printer.ts';

interface TapOptions extends AddressOptions {
  out: string;
  port: number;
  otlpPort?: number;
}

export function registerTap(program: Command): void {
  const command = program
    .command('tap')
    .description('relay agents to a world and record them; give an agent the printed address')
    .argument('<url>', 'the world’s ws:// or wss:// address')
    .requiredOption('--out <file>', 'record to this MCAP file')
    .addOption(portOption(DEFAULT_TAP_PORT))
    .option(
      '--otlp-port <port>',
      'also receive OpenTelemetry there, and print that address next; 0 picks a free one',
      parsePort,
    );
  withAddressOptions(command).action((url: string, options: TapOptions) => relay(url, options));
}

const label = ({ id, name = 'unnamed' }: TappedAgentStatus) => `agent ${id} (${printable(name)})`;

function sessionPrinter(): (agent: TappedAgent) => void {
  const lastLines = new WeakMap<TappedAgent, string>();
  return (agent) => {
    const { status } = agent;
    if (!status.session) return;
    const line = `The session of ${label(status)} is ${status.session.state}.`;
    if (lastLines.get(agent) !== line) console.error(line);
    lastLines.set(agent, line);
  };
}

async function relay(url: string, options: TapOptions): Promise<void> {
  const stopped = interrupted();
  const recording = await recordToFile(options.out, ENTRIES.dataWorker, undefined);
  const printNotice = noticePrinter();
  const sink: AgentSink = {
    protect: (secret, isCertain) => recording.redactor.protect(secret, isCertain),
    redact: (entry) => recording.redactor.redact(entry),
    record(entry) {
      recording.record(entry);
      if (entry.kind === 'studio') printNotice(recording.redactor.redact(entry));
    },
  };
  const printSession = sessionPrinter();
  const connected = new Set<TappedAgent>();
  const tap = await Tap.start({
    world: addressOf(url, options),
    port: options.port,
    otlp:
      options.otlpPort === undefined
        ? undefined
        : {
            port: options.otlpPort,
            worker: ENTRIES.otlpWorker,
            onProblem: (problem) => console.error(formatProblem(problem)),
          },
    onAgent: () => sink,
    onChange(agent) {
      printSession(agent);
      connected[agent.status.isConnected ? 'add' : 'delete'](agent);
      blockSleep(connected.size > 0);
    },
  }).catch(async (error: unknown) => {
    // An empty recording would stand in the way of the next try.
    await recording.close();
    await rm(options.out);
    throw error;
  });
  console.log(tap.url);
  if (tap.otlpUrl) console.log(tap.otlpUrl);
  // A full disk is no reason to cut an agent off from its machine.
  const ended = new AbortController();
  void recording.failed(ended.signal).then((problem) => {
    if (problem) console.error(`${formatProblem(problem)}\nAgents are still relayed.`);
  });
  await stopped;
  ended.abort();
  for (const { status } of tap.agents) if (status.isConnected) console.error(`Cutting off ${label(status)}.`);
  await tap.close();
  await recording.close();
}
