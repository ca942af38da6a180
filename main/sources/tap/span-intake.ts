import { setImmediate } from 'node:timers/promises';
import { declined, type Problem } from '#shared/base/problem.ts';
import { MIB } from '#shared/base/limits.ts';
import { clockNsAt, wallMs } from '../../system/clock.ts';
import { startTimeSlice } from '../../system/time-slice.ts';
import { systemClock } from '../../system/timing.ts';
import { WorkerThread } from '../../system/worker-thread.ts';
import { Attribution, type SessionPeriod } from '../otlp/attribution.ts';
import type { Received } from '../otlp/read-request.ts';
import type { Measured, Receiver, ReceiverReports } from '../otlp/receiver.ts';
import type { AgentState } from './agent-state.ts';

/** A span that could be of several agents waits this long for its action, or for another of its trace. */
const WAIT_MS = 6000;
/** Agents may number their actions alike, so with several, the one that a span is about gets this long to be sent. */
const SUBMIT_WAIT_MS = 1000;
const RETRY_MS = 500;
const MOST_WAITING = { spans: 20_000, characters: 64 * MIB };
/** The relay runs between two slices. */
const SLICE_MS = 1;
const NOTICE_INTERVAL_MS = 10_000;

export interface IntakeOptions {
  port: number;
  /** A free one is then taken if that is in use. */
  mayMove?: boolean;
  /** The receiver's entry point. */
  worker: URL;
  onProblem: (problem: Problem) => void;
}

interface Waiting extends Measured {
  dueMs: number;
  untilMs: number;
}

/** Takes OpenTelemetry for a tap, and records each span with the session that it is of. */
export class SpanIntake {
  readonly #options: IntakeOptions;
  readonly #attribution = new Attribution<AgentState>();
  readonly #thread: WorkerThread<Receiver>;
  #waiting: Waiting[] = [];
  #sorting = Promise.resolve();
  #cancelRetry: (() => void) | undefined;
  #noticedMs = -Infinity;

  constructor(options: IntakeOptions) {
    this.#options = options;
    const local: ReceiverReports = {
      received: (spans, isLast) => {
        const arrivedMs = wallMs();
        const isContested = this.#attribution.periods.filter(({ toMs }) => toMs === Infinity).length > 1;
        const dueMs = isContested ? arrivedMs + SUBMIT_WAIT_MS : 0;
        for (const span of spans) this.#waiting.push({ ...span, dueMs, untilMs: arrivedMs + WAIT_MS });
        return isLast ? this.#sort() : undefined;
      },
      refused: (detail) => this.#notice('OpenTelemetry was refused', detail),
    };
    this.#thread = new WorkerThread(options.worker, { subject: 'The OpenTelemetry receiver', local });
    void this.#thread.ended.then((problem) => problem && options.onProblem(problem));
  }

  /** Resolves with the address. */
  listen(): Promise<string> {
    const [{ service }, { port, mayMove }] = [this.#thread, this.#options];
    return mayMove ? service.listen(port).catch(() => service.listen(0)) : service.listen(port);
  }

  follow(agent: AgentState): void {
    const { session, name } = agent;
    if (session) this.#attribution.follow(agent, name, session.id, session.state !== 'ended', wallMs());
  }

  noteSubmit(agent: AgentState, actionId: string): void {
    this.#attribution.noteSubmit(agent, actionId);
  }

  /** What still waits is recorded as it stands. */
  async close(): Promise<void> {
    if (this.#thread.isRunning) await this.#thread.service.close();
    await this.#thread.stop(declined('The tap has closed').problem);
    await this.#sort(true);
  }

  #sort(isFinal = false): Promise<void> {
    this.#cancelRetry?.();
    return (this.#sorting = this.#sorting.then(() => this.#sortWaiting(isFinal)));
  }

  async #sortWaiting(isFinal: boolean): Promise<void> {
    const [all, left, nowMs] = [this.#waiting.splice(0), [] as Waiting[], wallMs()];
    let hasTime = startTimeSlice(SLICE_MS);
    let characters = all.reduce((sum, each) => sum + each.characters, 0);
    const rest = async () => {
      if (hasTime()) return;
      await setImmediate();
      hasTime = startTimeSlice(SLICE_MS);
    };
    for (const { received, dueMs } of all) {
      await rest();
      if (isFinal || dueMs <= nowMs) this.#attribution.learnFrom(received);
    }
    for (const [at, each] of all.entries()) {
      await rest();
      const periods = this.#attribution.candidatesFor(each.received);
      const isCrowded =
        all.length - at + left.length > MOST_WAITING.spans || characters > MOST_WAITING.characters;
      // With no session at all, it waits for the first.
      const mayWait =
        !isFinal && !isCrowded && (nowMs < each.untilMs || this.#attribution.periods.length === 0);
      if (mayWait && (periods.length !== 1 || nowMs < each.dueMs)) left.push(each);
      else {
        characters -= each.characters;
        this.#record(each.received, periods);
      }
    }
    this.#waiting = left.concat(this.#waiting);
    this.#cancelRetry?.();
    if (left.length > 0) this.#cancelRetry = systemClock.after(RETRY_MS, () => void this.#sort());
  }

  #record({ span, startMs, endMs }: Received, periods: SessionPeriod<AgentState>[]): void {
    if (periods.length === 0)
      this.#notice('A span was not recorded', 'It is of no session that has gone through the tap.');
    for (const { agent, sessionId: session } of periods) {
      const isUnattributed = periods.length > 1 || undefined;
      agent.journal.event({
        event: 'span',
        session,
        isUnattributed,
        span: { ...span, startNs: clockNsAt(startMs), endNs: clockNsAt(endMs) },
      });
    }
  }

  #notice(title: string, detail: string): void {
    if (performance.now() - this.#noticedMs < NOTICE_INTERVAL_MS) return;
    this.#noticedMs = performance.now();
    this.#options.onProblem(declined(title, { detail }).problem);
  }
}
