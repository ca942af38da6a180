import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionChoices } from '#shared/api/link.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { declined, messageOf, ProblemError, toProblem, type Problem } from '#shared/problem.ts';
import { recordToFile, recordToLibrary, type CommandRecording } from '../../engine/file-recording.ts';
import { Redactor } from '../../engine/redactor.ts';
import { Link } from '../../link/link.ts';
import { AssistantSession } from './assistant-session.ts';
import { tokenOf, type World } from './catalogue.ts';

export interface SessionsOptions {
  dataWorker: URL;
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

const CALLED_OFF: Problem = { kind: 'session-lost', title: 'The call that opened the session was cancelled' };

/** At most one session for each world. The last one stays, to say what became of it and of its actions. */
export class Sessions {
  readonly #options: SessionsOptions;
  readonly #sessions = new Map<World, AssistantSession>();
  readonly #openings = new Map<World, Promise<unknown>>();
  readonly #bearers = new Redactor();

  constructor(worlds: World[], options: SessionsOptions) {
    this.#options = options;
    for (const { token } of worlds) this.#bearers.protect(token);
  }

  find(world: World): AssistantSession | undefined {
    return this.#sessions.get(world);
  }

  /** The open session, or the one that was. */
  latest(world: World): AssistantSession {
    const session = this.#sessions.get(world);
    if (session && !this.#openings.has(world)) return session;
    throw declined(`No session is open in “${world.name}”`, { advice: 'Call open_session first.' });
  }

  current(world: World): AssistantSession {
    const session = this.latest(world);
    if (session.ending)
      throw new ProblemError({ ...session.ending, advice: 'Call open_session for a new one.' });
    return session;
  }

  /** Without a session, it dials the world for the manifest and hangs up. */
  async manifest(world: World, { agentName }: Caller): Promise<WorldManifest> {
    const session = this.#sessions.get(world);
    if (session?.isOpen) return session.terms.manifest;
    const token = await this.#tokenOf(world);
    const link = new Link({ address: world.address, token, name: agentName, record: () => undefined });
    try {
      return await link.connect();
    } finally {
      await link.close();
    }
  }

  async open(
    world: World,
    caller: Caller,
    choose: (manifest: WorldManifest) => [SessionChoices, ...SessionChoices[]],
  ): Promise<AssistantSession> {
    if (this.#openings.has(world) || this.#sessions.get(world)?.isOpen)
      throw declined(`A session is already open in “${world.name}”`, {
        advice: 'Use it, or call close_session first.',
      });
    const opening = this.#open(world, caller, choose);
    this.#openings.set(world, opening);
    return opening.finally(() => this.#openings.delete(world));
  }

  async close(world: World, why: Problem): Promise<string[]> {
    const session = this.#sessions.get(world);
    if (session?.isOpen) this.#options.log(this.scrub(`Closing the session in ${world.name}. ${why.title}.`));
    return (await session?.close(why)) ?? [];
  }

  /** A session that is still being opened is closed by the abort of its call. */
  async closeAll(why: Problem): Promise<void> {
    const closed = [...this.#sessions.keys()].map(async (world) => {
      const wasOpen = this.#sessions.get(world)?.isOpen;
      const notes = await this.close(world, why);
      if (wasOpen) notes.forEach(this.#options.log);
    });
    await Promise.allSettled([...closed, ...this.#openings.values()]);
  }

  renewLeases(): void {
    for (const { link } of this.#sessions.values()) link.renewLease();
  }

  /** Takes every token that is known, of any world or session, out of a JSON value. */
  scrub<Value>(value: Value): Value {
    const redactors = [this.#bearers, ...[...this.#sessions.values()].map((each) => each.recording.redactor)];
    // As text, its keys are searched too.
    return redactors.reduce(
      (rest, redactor) => JSON.parse(redactor.scrub(JSON.stringify(redactor.scrub(rest)))) as Value,
      value,
    );
  }

  async #tokenOf(world: World): Promise<string | undefined> {
    const token = await tokenOf(world);
    this.#bearers.protect(token);
    return token;
  }

  async #record(world: World, token: string | undefined): Promise<CommandRecording> {
    const { dataWorker, outFolder } = this.#options;
    if (outFolder === undefined) return recordToLibrary(dataWorker, token);
    await mkdir(outFolder, { recursive: true }).catch((error: unknown) => {
      throw declined(`Cannot record to ${outFolder}`, { detail: messageOf(error) });
    });
    const stamp = new Date().toISOString().replace(/[-:]|\.\d+/g, '');
    const name = `${world.name}-${stamp}-${randomUUID().slice(0, 4)}.mcap`;
    return recordToFile(join(outFolder, name), dataWorker, token);
  }

  async #open(
    world: World,
    { agentName, signal }: Caller,
    choose: (manifest: WorldManifest) => [SessionChoices, ...SessionChoices[]],
  ): Promise<AssistantSession> {
    // The last session may still hold the embodiment.
    await this.close(world, CALLED_OFF);
    const token = await this.#tokenOf(world);
    const recording = await this.#record(world, token);
    const onFailed = (problem: Problem) => {
      if (this.#sessions.get(world) === session) void this.close(world, problem);
    };
    const session = new AssistantSession({ world, token, agentName, recording, onFailed });
    this.#sessions.set(world, session);
    const callOff = () => void session.close(CALLED_OFF);
    signal.addEventListener('abort', callOff);
    try {
      if (signal.aborted) throw new ProblemError(CALLED_OFF);
      await session.open(choose(await session.link.connect()), signal);
      this.#options.log(`Opened a session in ${world.name}, recorded in ${recording.place}.`);
      return session;
    } catch (error) {
      const problem = this.scrub(toProblem(error));
      await session.close(problem);
      this.#sessions.delete(world);
      // An assistant tries again and again, and an attempt that the world never had to answer is evidence of nothing.
      if (!session.hasAskedToOpen)
        await rm(recording.place, { recursive: true, force: true }).catch((cause: unknown) =>
          this.#options.log(messageOf(cause)),
        );
      throw new ProblemError(problem);
    } finally {
      signal.removeEventListener('abort', callOff);
    }
  }
}
