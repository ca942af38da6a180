import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionChoices } from '#shared/awp/choices.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { declined, messageOf, ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { CommandRecording } from '../../sources/command-recording.ts';
import { Redactor } from '../../sources/redactor.ts';
import { Link } from '../../awp/link/link.ts';
import { blockSleep } from '../../system/sleep-blocker.ts';
import { AssistantSession } from './assistant-session.ts';
import { choose, tokenOf, type NamedWorld } from './catalogue.ts';

export interface SessionsOptions {
  /** Starts a recording in a new file, or without a path in the flight recorder. */
  record: (path: string | undefined, token: string | undefined) => Promise<CommandRecording>;
  idleS: number;
  /** Where each session gets a file. Without it, sessions go to the flight recorder. */
  outFolder: string | undefined;
  /** For the person who reads the host's log. */
  log: (line: string) => void;
}

/** Who is calling, and whether they still want the answer. */
export interface Caller {
  agentName: string;
  signal: AbortSignal;
}

const CANCELLED: Problem = { kind: 'session-lost', title: 'The call that opened the session was cancelled' };

/** Each has a thread that records it. */
const MAX_OPEN = 16;
const REMEMBERED_ENDED = 16;

/** How a call says which session it means. */
export interface SessionAddress {
  world?: string;
  session?: string;
}

type Plan = (manifest: WorldManifest) => [SessionChoices, ...SessionChoices[]];

/** The sessions of every conversation that shares this process. Ended ones stay a while, to say what became of them. */
export class AssistantSessions {
  readonly #worlds: NamedWorld[];
  readonly #options: SessionsOptions;
  /** Oldest first. */
  readonly #sessions = new Set<AssistantSession>();
  /** Those whose `open_session` has not returned, so that nobody has their handle. */
  readonly #unopened = new Set<AssistantSession>();
  readonly #openings = new Set<Promise<unknown>>();
  readonly #bearers = new Redactor();

  constructor(worlds: NamedWorld[], options: SessionsOptions) {
    this.#worlds = worlds;
    this.#options = options;
    for (const { token } of worlds) this.#bearers.protect(token);
  }

  openIn(world: NamedWorld): AssistantSession[] {
    return [...this.#sessions].filter((session) => session.world === world && session.isOpen);
  }

  /** The session that a handle names. Without one: the world's only open session, or else its last. */
  find({ world: name, session: handle }: SessionAddress): AssistantSession | undefined {
    if (handle !== undefined) return this.#byHandle(handle, name);
    const world = choose('world', this.#worlds, name);
    const [only, another] = this.openIn(world);
    if (!another) return only ?? [...this.#sessions].findLast((session) => session.world === world);
    throw declined(`Several sessions are open in “${world.name}”`, {
      advice: 'Pass the `session` that your open_session returned.',
    });
  }

  /** It may have ended. */
  latest(address: SessionAddress): AssistantSession {
    const session = this.find(address);
    if (session) return session;
    throw declined(`No session is open in “${choose('world', this.#worlds, address.world).name}”`, {
      advice: 'Call open_session first.',
    });
  }

  current(address: SessionAddress): AssistantSession {
    const session = this.latest(address);
    if (session.ending)
      throw new ProblemError({ ...session.ending, advice: 'Call open_session for a new one.' });
    return session;
  }

  /** A call shows that its session's assistant is still there. One with no handle may be anyone's. */
  async attend<Result>(handle: unknown, call: () => Promise<Result>): Promise<Result> {
    const leaves = [...this.#sessions]
      .filter((session) => handle === undefined || session.handle === handle)
      .map(({ presence }) => presence.enter());
    try {
      return await call();
    } finally {
      for (const leave of leaves) leave();
    }
  }

  /** Without a session, it dials the world for the manifest and hangs up. */
  async manifest(world: NamedWorld, { agentName }: Caller): Promise<WorldManifest> {
    const [session] = this.openIn(world);
    if (session) return session.terms.manifest;
    const token = await this.#tokenOf(world);
    const link = new Link({ address: world.address, token, name: agentName, record: () => undefined });
    try {
      return await link.connect();
    } finally {
      await link.close();
    }
  }

  async open(world: NamedWorld, caller: Caller, plan: Plan): Promise<AssistantSession> {
    if (this.#openings.size + [...this.#sessions].filter(({ isOpen }) => isOpen).length >= MAX_OPEN)
      throw declined(`${MAX_OPEN} sessions are open already`, { advice: 'Call close_session first.' });
    const opening = this.#open(world, caller, plan);
    this.#openings.add(opening);
    return opening.finally(() => this.#openings.delete(opening));
  }

  /** Resolves with what went less than well. */
  async close(session: AssistantSession, why: Problem): Promise<string[]> {
    const { isOpen, world } = session;
    if (isOpen) this.#options.log(this.scrub(`Closing the session in ${world.name}. ${why.title}.`));
    const notes = await session.close(why);
    blockSleep([...this.#sessions].some((each) => each.isOpen));
    if (isOpen) notes.forEach(this.#options.log);
    return notes;
  }

  /** A session that is still being opened is closed by the abort of its call. */
  async closeAll(why: Problem): Promise<void> {
    const closed = [...this.#sessions, ...this.#unopened].map((session) => this.close(session, why));
    await Promise.allSettled([...closed, ...this.#openings]);
  }

  /** Takes every token that is known, of any world or session, out of a JSON value. */
  scrub<Value>(value: Value): Value {
    const sessions = [...this.#sessions, ...this.#unopened];
    const redactors = [this.#bearers, ...sessions.map(({ recording }) => recording.redactor)];
    // As text, its keys are searched too.
    return redactors.reduce(
      (rest, redactor) => JSON.parse(redactor.scrub(JSON.stringify(redactor.scrub(rest)))) as Value,
      value,
    );
  }

  #byHandle(handle: string, worldName: string | undefined): AssistantSession {
    const session = [...this.#sessions].find((each) => each.handle === handle);
    if (!session) throw declined('There is no such session', { advice: 'Call open_session for a new one.' });
    if (worldName === undefined || worldName === session.world.name) return session;
    throw declined(`That session is in “${session.world.name}”`, { advice: 'Leave `world` out.' });
  }

  async #tokenOf(world: NamedWorld): Promise<string | undefined> {
    const token = await tokenOf(world);
    this.#bearers.protect(token);
    return token;
  }

  async #record(world: NamedWorld, token: string | undefined): Promise<CommandRecording> {
    const { record, outFolder } = this.#options;
    if (outFolder === undefined) return record(undefined, token);
    await mkdir(outFolder, { recursive: true }).catch((error: unknown) => {
      throw declined(`Cannot record to ${outFolder}`, { detail: messageOf(error) });
    });
    const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
    const name = `${world.name}-${stamp}-${randomUUID().slice(0, 4)}.mcap`;
    return record(join(outFolder, name), token);
  }

  async #open(world: NamedWorld, { agentName, signal }: Caller, plan: Plan): Promise<AssistantSession> {
    const ended = [...this.#sessions].filter(({ ending }) => ending);
    // One that is closing may still hold the embodiment.
    await Promise.all(ended.filter((each) => each.world === world).map((each) => each.close(CANCELLED)));
    for (const forgotten of ended.slice(0, -REMEMBERED_ENDED)) this.#sessions.delete(forgotten);
    const token = await this.#tokenOf(world);
    const recording = await this.#record(world, token);
    const { idleS } = this.#options;
    const onFailed = (problem: Problem): void => void this.close(session, problem);
    const session = new AssistantSession({ world, token, agentName, recording, idleS, onFailed });
    this.#unopened.add(session);
    const leave = session.presence.enter();
    const onAbort = () => void session.close(CANCELLED);
    signal.addEventListener('abort', onAbort);
    try {
      if (signal.aborted) throw new ProblemError(CANCELLED);
      await session.open(plan(await session.link.connect()), signal);
      this.#sessions.add(session);
      blockSleep(true);
      this.#options.log(`Opened a session in ${world.name}, recorded in ${recording.place}.`);
      return session;
    } catch (error) {
      const problem = this.scrub(toProblem(error));
      await session.close(problem);
      // An assistant tries again and again, and an attempt that the world never had to answer is evidence of nothing.
      if (!session.hasAskedToOpen)
        await rm(recording.place, { recursive: true, force: true }).catch((cause: unknown) =>
          this.#options.log(messageOf(cause)),
        );
      throw new ProblemError(problem);
    } finally {
      leave();
      this.#unopened.delete(session);
      signal.removeEventListener('abort', onAbort);
    }
  }
}
