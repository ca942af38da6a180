import { setMaxListeners } from 'node:events';
import { rm } from 'node:fs/promises';
import type { SessionChoices } from '#shared/awp/choices.ts';
import { findChannel } from '#shared/awp/manifest.ts';
import { messageOf, declined } from '#shared/base/problem.ts';
import { isDelta } from '#shared/model/usable-frames.ts';
import { requireOffered } from '../awp/link/choices.ts';
import { wrongPhase } from '../awp/link/failures.ts';
import { ScriptedAgent } from '../control/script/scripted-agent.ts';
import { sessionChoices } from '../control/script/session-choices.ts';
import { recordToFile } from '../studio/file-recording.ts';
import { decodeFrame, type FrameToDecode } from './decode-frame.ts';
import { explained } from './studio-error.ts';
import type { ActionOptions, Connection, ConnectOptions, Frame, FrameKind } from './types/index.ts';

/** The agents whose sessions are open. */
const open = new Set<ScriptedAgent>();

/** `session.close` is written at once, so a program that exits or throws does not leave its machine to the watchdog. */
function closeAll(): void {
  for (const agent of open) void agent.close();
}

function keep(agent: ScriptedAgent): () => void {
  if (open.add(agent).size === 1) process.on('exit', closeAll);
  return () => {
    if (open.delete(agent) && open.size === 0) process.off('exit', closeAll);
  };
}

/** A copy, so that the program can go on changing its own. */
function asJson(params: object): Record<string, unknown> {
  try {
    return JSON.parse(JSON.stringify({ ...params })) as Record<string, unknown>;
  } catch (error) {
    throw declined('The params cannot be sent as JSON', { detail: messageOf(error) });
  }
}

function connectionOf(
  agent: ScriptedAgent,
  { mode, embodiments }: SessionChoices,
  closed: AbortSignal,
  close: () => Promise<void>,
): Connection {
  const { link } = agent;
  const controls = link.controls();
  const [{ manifest }, session] = [controls.terms, controls.sessionId];
  /** A call that `close` cuts off says so, and not how the waiting ended. */
  const call = <Result>(work: () => Promise<Result>) =>
    explained(() =>
      work().catch((error: unknown) => {
        throw closed.aborted ? wrongPhase(link.status) : error;
      }),
    );

  async function submit(type: string, params: object, options: ActionOptions, mayTick: boolean) {
    const { embodiment: embodiment_id, preempt, deadline_ms, basis, reason } = options;
    const intent = { type, params: asJson(params), embodiment_id, preempt, deadline_ms };
    // Where the program chose on a frame of its own, only it can choose again on a newer one.
    const retrying = { mayTick, mayRefresh: basis === undefined };
    const id = await agent.submit({ ...intent, basis_ts_mono_ns: basis?.ts_mono_ns }, retrying, closed);
    if (reason !== undefined) link.tellTap({ text: reason, action_id: id });
    return id;
  }

  async function frameAfter(channel: string, seen?: FrameToDecode['frame']): Promise<FrameToDecode> {
    const granted = controls.terms.granted.channels.map((grant) => grant.channel);
    const readable = manifest.observation_channels.map(({ id }) => id);
    requireOffered('observation channel', [channel], readable);
    if (!granted.includes(channel))
      throw declined(`This session has no grant for “${channel}”`, { advice: 'Name it in `channels`.' });
    const newest = () => controls.latest(channel)?.frame;
    // While the session is resuming, the newest frame is no longer the present.
    await agent.until(() => link.status.phase === 'open' && (newest() ?? seen) !== seen, closed);
    const frame = newest();
    if (!frame || link.status.phase !== 'open') throw wrongPhase(link.status);
    const declared = findChannel(manifest, channel);
    return { channel, declared, session, frame, isDelta: isDelta(declared, { frame, author: 'world' }) };
  }

  return {
    manifest,
    session,
    mode,
    embodiments,
    shortfalls: link.status.shortfalls,
    act: (type, params = {}, options = {}) =>
      call(async () => {
        const id = await submit(type, params, options, true);
        return { id, ...(await agent.runToEnd(id, closed)) };
      }),
    submit: (type, params = {}, options = {}) =>
      call(async () => {
        const id = await submit(type, params, options, false);
        return {
          id,
          ended: () => call(async () => ({ id, ...(await link.ended(id)) })),
          cancel: () => call(() => link.cancel(id)),
        };
      }),
    observe: <As extends FrameKind>(channel: string, { as }: { as?: As } = {}) =>
      call(async () => decodeFrame(await frameAfter(channel), as) as Frame<As>),
    async *frames<As extends FrameKind>(channel: string, { as }: { as?: As } = {}) {
      for (let seen: FrameToDecode | undefined; ;) {
        try {
          seen = await call(() => frameAfter(channel, seen?.frame));
        } catch (error) {
          if (closed.aborted && link.status.phase !== 'failed') return;
          throw error;
        }
        const newest = seen;
        yield await explained(() => decodeFrame(newest, as) as Frame<As>);
      }
    },
    tick: (count = 1) =>
      call(async () => {
        if (!Number.isSafeInteger(count) || count < 1)
          throw declined('A count of ticks is a whole number from 1');
        await (await agent.ready(closed)).advance({ count });
      }),
    reset: (options) => call(async () => (await agent.ready(closed)).reset(options)),
    close: () => explained(close),
  };
}

export async function connect(url: string, options: ConnectOptions, dataWorker: URL): Promise<Connection> {
  const { token, caFile, certFile, keyFile, allowCleartextToken, signal } = options;
  const recording =
    options.record === undefined ? undefined : await recordToFile(options.record, dataWorker, token);
  const agent = new ScriptedAgent({
    address: { url, caFile, certFile, keyFile, allowCleartextToken },
    token,
    name: options.name,
    version: options.version,
    record: recording?.record ?? (() => undefined),
    room: recording?.room,
  });
  const [life, release] = [new AbortController(), keep(agent)];
  setMaxListeners(0, life.signal);
  let closing: Promise<void> | undefined;
  const close = () =>
    (closing ??= (async () => {
      const closed = agent.close();
      life.abort();
      await closed;
      release();
      await recording?.close();
    })());
  // Whoever calls `close` learns how that went.
  const closeQuietly = () => close().catch(() => undefined);
  signal?.addEventListener('abort', () => void closeQuietly(), { signal: life.signal });
  try {
    signal?.throwIfAborted();
    const manifest = await agent.link.connect();
    const { embodiments = manifest.embodiments.slice(0, 1).map(({ id }) => id) } = options;
    const { mode, channels, admin, seed, task } = options;
    const choices = sessionChoices({ mode, embodiments, channels, admin, seed, task }, manifest);
    await agent.open(choices, life.signal);
    const connection = connectionOf(agent, choices, life.signal, close);
    // A session that is lost holds nothing open, so the program can end.
    void agent.failed(life.signal).then(closeQuietly);
    return connection;
  } catch (error) {
    await closeQuietly();
    // It was made for this session, and would stand in the way of another try.
    if (recording) await rm(recording.place, { force: true });
    throw error;
  }
}
