import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import type { ActionFacts, ApprovalRecord, InboxAlert, InboxState } from '#shared/control/approvals/inbox.ts';
import { deadlineOf } from '#shared/control/approvals/deadline.ts';
import { ERRORS } from '#shared/awp/errors.ts';
import { declined, ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { ApprovalResult, Decision } from '#shared/data/decision.ts';
import { Refusal } from '../../awp/link/failures.ts';
import { systemClock, type Clock } from '../../system/timing.ts';
import { Approver, type ApproverAccess, type Arrival } from './approver.ts';
import { ApprovalHistory, mayStand } from './history.ts';
import { OpenRequest } from './open-request.ts';

const REMEMBERED_ACTIONS = 1000;
/** Of one world. A request in simulated time never expires by itself, and its world may not say that it has ended. */
const MOST_OPEN = 500;

const STANDING_REFUSED = {
  title: 'Settled elsewhere or expired, or the standing approval was refused',
  advice: 'The world gives one code for both. Decide without a standing approval to find out.',
};

interface InboxOptions {
  historyPath: string;
  onChange?: () => void;
  onAlert?: (alert: InboxAlert) => void;
  clock?: Clock;
  wallMs?: () => number;
}

const actionKey = (...parts: [world: string, session: string, actionId: string]) => JSON.stringify(parts);

/** The approval requests of all worlds. A world is named by an id of its owner's choosing. */
export class Inbox {
  readonly #options: InboxOptions;
  readonly #clock: Clock;
  readonly #wallMs: () => number;
  readonly #history: ApprovalHistory;
  readonly #approvers = new Map<string, Approver>();
  readonly #open = new Map<string, OpenRequest>();
  /** A tap sees a submission before the approver hears of it. */
  readonly #facts = new LRUCache<string, ActionFacts>({ max: REMEMBERED_ACTIONS });
  #cancelReview: (() => void) | undefined;

  constructor(options: InboxOptions) {
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#wallMs = options.wallMs ?? Date.now;
    this.#history = new ApprovalHistory(options.historyPath, () => options.onChange?.());
  }

  get state(): InboxState {
    const nowMs = this.#wallMs();
    const { records, problem } = this.#history;
    // Simulated time waits for people, so it comes last, and in an order that does not shift as time passes.
    const cards = [...this.#open.values()]
      .map((open) => open.card(nowMs))
      .sort(
        ({ deadline: a }, { deadline: b }) =>
          (a.endsAtMs ?? Infinity) - (b.endsAtMs ?? Infinity) || a.leftMs - b.leftMs,
      );
    const worlds = [...this.#approvers].map(([world, { status }]) => ({ world, ...status }));
    return {
      worlds,
      cards,
      standing: records.filter((record) => mayStand(record, nowMs)),
      history: records,
      problem,
    };
  }

  /** Resolves once the history has been read, and each change so far saved. */
  get saved(): Promise<void> {
    return this.#history.saved;
  }

  get isEmpty(): boolean {
    return this.#open.size === 0;
  }

  /** Connects, and keeps doing so until the world is removed. */
  add(world: string, access: ApproverAccess): void {
    if (this.#approvers.has(world)) throw declined('This world already has an approver connection');
    const approver: Approver = new Approver({
      ...access,
      clock: this.#clock,
      wallMs: this.#wallMs,
      onRequest: (arrival) => this.#onRequest(world, approver, arrival),
      onStatus: (wasOffline) => {
        const { phase, name, problem } = approver.status;
        if (phase === 'offline' && !wasOffline)
          this.#options.onAlert?.({
            kind: 'offline',
            world,
            title: `The inbox for ${name} is offline`,
            body: problem?.title ?? '',
          });
        this.#review();
      },
    });
    this.#approvers.set(world, approver);
    this.#review();
  }

  async remove(world: string): Promise<void> {
    const approver = this.#approvers.get(world);
    this.#approvers.delete(world);
    await approver?.close();
    for (const open of this.#open.values())
      if (open.approver === approver && !open.isSending) this.#settle(open, 'abandoned');
    this.#review();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#approvers.keys()].map((world) => this.remove(world)));
    this.#cancelReview?.();
    await this.saved;
  }

  /** Sends a decision once, and never again by itself. If it throws, the request is as it was. */
  async decide(key: string, decision: Decision): Promise<ApprovalRecord> {
    const open = this.#require(key);
    const { approver } = open;
    if (!approver.isOnline) throw declined('The inbox is offline', { detail: 'A decision is never queued.' });
    const response = open.response(decision, this.#wallMs());
    open.isSending = true;
    open.problem = undefined;
    const answer = approver.respond(response).then(
      () => 'accepted' as const,
      (error: unknown) => resultOfFailure(error, decision),
    );
    this.#review();
    const result = await answer;
    open.isSending = false;
    if (typeof result === 'object') {
      open.problem = result;
      this.#review();
      throw new ProblemError(result);
    }
    const record = this.#settle(open, result, decision);
    const { session, approvalId, actionId, type, note } = record;
    const made = {
      decision: decision.decision,
      operator: decision.operator,
      note,
      standingMs: decision.standing?.durationMs,
    };
    approver.journal.event({
      event: 'approval_decision',
      session,
      approvalId,
      actionId,
      type,
      result,
      ...made,
    });
    this.#review();
    await this.saved;
    return record;
  }

  /** Takes a card away without answering it. */
  dismiss(key: string): void {
    this.#settle(this.#require(key), 'dismissed');
    this.#review();
  }

  /** Takes what a tap or log shows of an action, before or after its request. */
  learn(world: string, session: string, actionId: string, news: ActionFacts): void {
    const key = actionKey(world, session, actionId);
    const facts = { ...this.#facts.get(key), ...news };
    if (facts.outcome?.state === 'pending_approval') delete facts.outcome;
    this.#facts.set(key, facts);
    const { outcome } = facts;
    const url = this.#approvers.get(world)?.url;
    const isAmended = this.#history.amend((record) => {
      const isIt = record.session === session && record.actionId === actionId && record.url === url;
      return isIt && outcome && !isDeepStrictEqual(record.outcome, outcome)
        ? { ...record, outcome }
        : undefined;
    });
    const affected = this.#openOf(world, session).filter(({ request }) => request.action_id === actionId);
    for (const open of affected) open.facts = facts;
    if (isAmended || affected.length > 0) this.#review();
  }

  /** Takes how actions ended from a log, which may be of a world that the inbox is no longer connected to. */
  learnOutcomes(outcomeOf: (record: ApprovalRecord) => ActionFacts['outcome']): void {
    const isAmended = this.#history.amend((record) => {
      const outcome = outcomeOf(record);
      return outcome && outcome.state !== record.outcome?.state ? { ...record, outcome } : undefined;
    });
    if (isAmended) this.#review();
  }

  /** Takes a reading of a tapped requester's clock, without which a lockstep countdown stands still. */
  readClock(world: string, session: string, sessionNs: number): void {
    const affected = this.#openOf(world, session);
    for (const open of affected) open.reading = { sessionNs, atMs: this.#wallMs() };
    if (affected.length > 0) this.#review();
  }

  /** A session's requests and standing approvals end with it (AWP-APR-004). */
  sessionEnded(world: string, session: string): void {
    const url = this.#approvers.get(world)?.url;
    for (const open of this.#openOf(world, session))
      if (!open.isSending) this.#settle(open, 'settled-elsewhere');
    this.#history.amend((record) =>
      record.standing && record.session === session && record.url === url
        ? { ...record, standing: { ...record.standing, hasSessionEnded: true } }
        : undefined,
    );
    this.#review();
  }

  #openOf(world: string, session: string): OpenRequest[] {
    return [...this.#open.values()].filter(
      (open) => open.world === world && open.request.requester.session === session,
    );
  }

  #require(key: string): OpenRequest {
    const open = this.#open.get(key);
    if (!open) throw declined('This request is no longer open');
    if (open.isSending) throw declined('A decision on this request is already on its way');
    return open;
  }

  #onRequest(world: string, approver: Approver, arrival: Arrival): void {
    const { request, manifest } = arrival;
    for (const open of this.#open.values()) {
      if (open.approver !== approver || open.request.approval_id !== request.approval_id) continue;
      // A world may repeat its open requests to an approver that reconnects.
      if (open.paramsText === arrival.paramsText && isDeepStrictEqual(open.request, request)) return;
      // The id now means something else, which the old card must not approve.
      if (!open.isSending) this.#settle(open, 'settled-elsewhere');
    }
    const waiting = [...this.#open.values()].filter((other) => other.world === world && !other.isSending);
    if (waiting[0] && waiting.length >= MOST_OPEN) this.#settle(waiting[0], 'abandoned');
    const open = new OpenRequest(world, approver, arrival, this.#wallMs());
    open.facts = this.#facts.get(actionKey(world, request.requester.session, request.action_id)) ?? {};
    this.#open.set(open.key, open);
    this.#history.addWaiting(open.record('abandoned', this.#wallMs()));
    const body = [request.requester.embodiment, manifest.world.name].filter(Boolean).join(' in ');
    this.#options.onAlert?.({ kind: 'request', world, title: `${request.type} needs approval`, body });
    this.#review();
  }

  #settle(open: OpenRequest, result: ApprovalResult, decision?: Decision): ApprovalRecord {
    const record = open.record(result, this.#wallMs(), decision);
    this.#open.delete(open.key);
    this.#history.add(record);
    return record;
  }

  /** Settles what is over, waits for the next thing to expire, and announces the change. */
  #review(): void {
    const nowMs = this.#wallMs();
    let nextMs = Infinity;
    for (const open of this.#open.values()) {
      if (open.isSending) continue;
      const { clock, leftMs } = deadlineOf(open, nowMs);
      if (open.facts.outcome) this.#settle(open, 'settled-elsewhere');
      else if (leftMs <= 0 && clock !== 'unknown') this.#settle(open, 'expired');
      else if (clock === 'wall') nextMs = Math.min(nextMs, leftMs);
    }
    for (const record of this.#history.records)
      if (mayStand(record, nowMs))
        nextMs = Math.min(nextMs, (record.standing?.expiresAtMs ?? Infinity) - nowMs);
    this.#cancelReview?.();
    const isDue = nextMs < Infinity && this.#approvers.size > 0;
    this.#cancelReview = isDue ? this.#clock.after(Math.ceil(nextMs), () => this.#review()) : undefined;
    this.#options.onChange?.();
  }
}

/** A problem means that the request is still undecided. */
function resultOfFailure(error: unknown, { standing }: Decision): ApprovalResult | Problem {
  const problem = toProblem(error);
  if (!(error instanceof Refusal)) return problem.kind === 'invalid-input' ? problem : 'unconfirmed';
  if (error.error.code !== ERRORS.AWP_PARAMS_INVALID.code) return problem;
  return standing ? { ...problem, ...STANDING_REFUSED } : 'settled-elsewhere';
}
