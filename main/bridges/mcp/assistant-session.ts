import { randomUUID } from 'node:crypto';
import type { ActionIntent } from '#shared/api/link.ts';
import type { SessionChoices } from '#shared/awp/choices.ts';
import { findActionType } from '#shared/awp/manifest.ts';
import { declined, ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { CommandRecording } from '../../sources/command-recording.ts';
import { noteEvents } from '../../sources/otlp/note.ts';
import type { Controls } from '../../awp/link/controls.ts';
import { LINK_CLOSED, wrongPhase, Refusal } from '../../awp/link/failures.ts';
import { Link } from '../../awp/link/link.ts';
import { RetryBudget } from '../../awp/link/rate-limit.ts';
import { settleWithin, sleep, systemClock } from '../../system/timing.ts';
import { Condition } from '../../system/waiting.ts';
import { ActionLog } from './action-log.ts';
import { basisObjection, mayOmitBasis } from './basis.ts';
import type { NamedWorld } from './catalogue.ts';
import { Presence } from './presence.ts';
import type { BasisReport } from './shapes.ts';

const CITABLE_OBSERVATIONS = 10_000;
const FIRST_FRAMES_MS = 1500;
/** After a longer pause the assistant should look again, and decide anew. */
const RATE_LIMIT_WAIT_MS = 1000;

interface SessionOptions {
  world: NamedWorld;
  token: string | undefined;
  agentName: string;
  recording: CommandRecording;
  idleS: number;
  /** It must be closed, for this reason. */
  onFailed: (problem: Problem) => void;
}

/** An assistant's session in one world, with its recording. */
export class AssistantSession {
  /** Names it to the assistant. Conversations may share this process, so one cannot guess another's. */
  readonly handle = `s-${randomUUID().slice(0, 8)}`;
  readonly world: NamedWorld;
  readonly presence: Presence;
  readonly link: Link;
  readonly recording: CommandRecording;
  readonly actions = new ActionLog();
  /** Changes with the link's status and with any action. */
  readonly changes = new Condition();
  /** Why it is over, or about to be. */
  ending: Problem | undefined;
  /** Whether `session.open` was sent. */
  hasAskedToOpen = false;
  /** For each observation that was handed out, the capture time of its newest frame. */
  /** The stamps of the newest observations. */
  readonly #observations: (number | undefined)[] = [];
  #observationCount = 0;
  readonly #heardChannels = new Set<number>();
  readonly #onFailed: SessionOptions['onFailed'];
  readonly #life = new AbortController();
  #controls: Controls | undefined;
  #closing: Promise<string[]> | undefined;

  constructor({ world, token, agentName, recording, idleS, onFailed }: SessionOptions) {
    this.world = world;
    this.presence = new Presence({
      clock: systemClock,
      idleMs: idleS * 1000,
      renew: () => this.link.renewLease(),
      onIdle: () =>
        onFailed({
          kind: 'session-lost',
          title: `The session was closed after ${idleS} s without a tool call`,
        }),
    });
    this.recording = recording;
    this.#onFailed = onFailed;
    this.link = new Link({
      address: world.address,
      token,
      name: agentName,
      room: recording.room,
      record: (entry) => {
        recording.record(entry);
        if (entry.kind !== 'frame' || this.#controls) return;
        this.#heardChannels.add(entry.frame.channel_id);
        this.changes.changed();
      },
      onStatus: ({ phase, problem = LINK_CLOSED }) => {
        if (phase === 'failed') queueMicrotask(() => onFailed(problem));
        this.changes.changed();
      },
    });
  }

  get isOpen(): boolean {
    return this.#controls !== undefined && !this.ending;
  }

  /** The connection is lost, and the world may still be holding the session. */
  get isCutOff(): boolean {
    return this.link.status.phase === 'resuming';
  }

  /** Records why an action was sent, here and in a tap that the session goes through. */
  explain(action_id: string, text: string): void {
    const note = { action_id, text };
    for (const event of noteEvents(note, this.#controls?.sessionId))
      this.recording.record({ kind: 'studio', author: 'studio', connection: 0, ...event });
    this.link.tellTap(note);
  }

  get terms(): Controls['terms'] {
    return this.#opened.terms;
  }

  /** What the assistant would otherwise take for granted. */
  get warnings(): string[] {
    const { transferred = [] } = this.link.status;
    return [
      this.isCutOff && 'The connection was lost and is being restored.',
      transferred.length > 0 && `Control of ${transferred.join(', ')} was taken over. You can only watch it.`,
    ].filter((warning) => warning !== false);
  }

  /** Tries each in turn, since a world may offer two time models and run in only one. */
  async open(
    [choices, ...others]: [SessionChoices, ...SessionChoices[]],
    signal: AbortSignal,
  ): Promise<void> {
    try {
      await this.link.open(choices);
      this.hasAskedToOpen = true;
    } catch (error) {
      // Choices that do not fit the manifest are declined here, and never sent.
      this.hasAskedToOpen ||= toProblem(error).kind !== 'invalid-input';
      const [next, ...rest] = others;
      if (next && error instanceof Refusal && error.error.message === 'AWP_TIME_MODEL_UNSUPPORTED')
        return this.open([next, ...rest], signal);
      throw error;
    }
    const controls = this.link.controls();
    const { manifest, granted } = controls.terms;
    // A reliable channel may be one of events, and so stay silent.
    const awaited = granted.channels.filter(({ channel }) =>
      manifest.observation_channels.some(({ id, loss_class }) => id === channel && loss_class !== 'reliable'),
    );
    const hasFrames = () => awaited.every(({ channel_id }) => this.#heardChannels.has(channel_id));
    await settleWithin(systemClock, FIRST_FRAMES_MS, this.changes.until(hasFrames, signal));
    if (this.ending) throw new ProblemError(this.ending);
    this.#controls = controls;
    controls.watch((news) => {
      if (news.kind !== 'action') return;
      this.actions.apply(news);
      this.changes.changed();
    });
  }

  /** Returns the number by which an action can cite it. */
  noteObservation(newestNs: number | undefined): number {
    if (this.#observations.push(newestNs) > CITABLE_OBSERVATIONS) this.#observations.shift();
    return ++this.#observationCount;
  }

  /** Returns as soon as the action has an id. `refusal` gives the world's, once there is one. */
  async submit(intent: ActionIntent, observation: number | undefined) {
    const { manifest, embodiments, isLockstep } = this.terms;
    const { phase, transferred = [] } = this.link.status;
    if (phase !== 'open') throw wrongPhase(this.link.status);
    if (
      transferred.length > 0 &&
      (embodiments.length === 0 || transferred.includes(intent.embodiment_id ?? ''))
    )
      throw declined('Control was taken over', {
        advice: 'Ask the user. Once they have released it, call close_session and then open_session.',
      });
    if (findActionType(manifest, intent.type)?.duration === 'streaming')
      throw declined('That action type follows a stream of setpoints, which no tool sends', {
        advice: 'Choose an instant or an extended one.',
      });
    const { stampNs, ...basis } = this.#basisFor(intent, observation);
    const retries = new RetryBudget(RATE_LIMIT_WAIT_MS);
    let id = undefined as string | undefined;
    const answered = this.#opened.submit(
      { ...intent, basis_ts_mono_ns: stampNs },
      {
        onId: (given) => this.actions.add((id = given), intent.type),
        pauseAfter: (refused) => {
          // In lockstep only ticks lift a rate limit, and those are the assistant's to give.
          const waitMs = isLockstep ? undefined : retries.take(refused);
          return waitMs === undefined ? undefined : sleep(systemClock, waitMs, this.#life.signal);
        },
      },
    );
    // Without an id it was declined here, and never sent.
    if (id === undefined) await answered;
    const actionId = id ?? '';
    let refusal: Problem | undefined;
    answered.catch((error: unknown) => {
      const problem = toProblem(error);
      if (problem.kind === 'refused' || problem.kind === 'invalid-input') refusal = problem;
      // An answer that cannot be read may still mean that it runs.
      else void this.cancel(actionId);
      this.actions.end(actionId, refusal ? 'rejected' : 'unknown', problem);
      this.changes.changed();
    });
    return { id: actionId, basis, refusal: () => refusal };
  }

  /** It does not wait for the submission's answer, which a tap may be holding. If it fails, the session is closed. */
  async cancel(id: string): Promise<void> {
    if (this.ending || this.actions.get(id).finished) return;
    this.actions.noteCancel(id);
    await this.#opened.cancel(id, { overtakes: true }).catch((error: unknown) => {
      const { title: detail, code } = toProblem(error);
      const title = 'The session was closed, since the world did not take a cancel';
      if (!this.actions.get(id).finished) this.#onFailed({ kind: 'session-lost', title, code, detail });
    });
  }

  /** Resolves with what went less than well. */
  close(why: Problem): Promise<string[]> {
    this.ending ??= why;
    return (this.#closing ??= this.#close(why));
  }

  get #opened(): Controls {
    if (!this.#controls) throw wrongPhase(this.link.status);
    return this.#controls;
  }

  #basisFor(intent: ActionIntent, cited: number | undefined): BasisReport & { stampNs?: number } {
    const count = this.#observationCount;
    if (cited !== undefined && cited <= count - CITABLE_OBSERVATIONS)
      throw declined(`Observation ${cited} is too old to cite`, { advice: 'Call observe again.' });
    if (cited !== undefined && cited > count)
      throw declined(`This session has had no observation ${cited}`, { advice: 'Call observe first.' });
    const observation = cited ?? count;
    const stampNs = this.#observations.at(observation - count - 1);
    const { manifest, isLockstep } = this.terms;
    const mayOmit = mayOmitBasis(manifest, intent.type, this.world);
    if (stampNs === undefined) {
      const { max_basis_age_ms: limitMs } = manifest.safety_policy;
      if (isLockstep || mayOmit || limitMs === undefined)
        return { sent: false, why_not: 'No frame had been observed.' };
      throw declined('The action rests on no observation', {
        detail: `This world wants each action to rest on a frame of the last ${limitMs} ms.`,
        advice: 'Call observe first.',
      });
    }
    const ageMs = this.#opened.ageMs(stampNs);
    const isBusy = this.actions.unfinished.length > 0;
    const why_not = isLockstep || !mayOmit ? undefined : basisObjection(manifest, intent, { ageMs, isBusy });
    const age_ms = !isLockstep && Number.isFinite(ageMs) ? Math.max(0, Math.round(ageMs)) : undefined;
    return { observation, age_ms, ...(why_not ? { sent: false, why_not } : { sent: true, stampNs }) };
  }

  async #close(why: Problem): Promise<string[]> {
    for (const { action_id } of this.actions.unfinished) this.actions.noteCancel(action_id);
    // The cancels leave first. If one fails, the close that follows ends its action all the same (AWP-SES-011).
    this.link.cancelAll().catch(() => undefined);
    this.#life.abort();
    await this.link.close();
    this.presence.end();
    const open = this.actions.unfinished;
    for (const { action_id } of open) this.actions.end(action_id, 'unknown', why);
    this.changes.changed();
    const notes = open.length > 0 ? ['The world did not confirm that every action has stopped.'] : [];
    await this.recording.close().catch((error: unknown) => {
      notes.push(`The recording is incomplete. ${toProblem(error).title}.`);
    });
    return notes;
  }
}
