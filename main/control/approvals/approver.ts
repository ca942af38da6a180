import { rawMember } from '#shared/base/json-tokens.ts';
import type { ApproverStatus } from '#shared/control/approvals/inbox.ts';
import type { WorldAddress } from '#shared/api/link.ts';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { readMessage } from '#shared/awp/json-rpc.ts';
import { checkManifestInTurns } from '#shared/awp/manifest-check.ts';
import type { Notice, Params } from '#shared/awp/methods.ts';
import { STANDARD_MODALITIES } from '#shared/awp/tables/modalities.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { NS_PER_MS } from '#shared/awp/units.ts';
import { conforms } from '#shared/awp/validation.ts';
import { isObject, valueAt } from '#shared/base/json.ts';
import { ProblemError, toProblem, type Problem } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { Redactor } from '../../sources/redactor.ts';
import { addressProblem } from '../../awp/link/address.ts';
import type { ControlConnection } from '../../awp/link/control-connection.ts';
import { createDialler } from '../../awp/link/dialler.ts';
import { Disconnected, Refusal } from '../../awp/link/failures.ts';
import { ANSWER_TIMEOUT_MS, initialize, type WorldAccess } from '../../awp/link/handshake.ts';
import { Journal } from '../../awp/link/journal.ts';
import { INTEGER_TOLERATED } from '../../awp/link/probe.ts';
import { redactionTag } from '../../system/secrets.ts';
import { backoffMs, sleep, type Clock } from '../../system/timing.ts';

/** Within the 5 s that AWP-SES-012 asks for. */
const PING_PERIOD_MS = 3000;
const PONG_TIMEOUT_MS = 6000;
/** A connection that is lost sooner than this counts as one more failure for the back-off. */
const STABLE_MS = 2000;
const REMEMBERED_OUTAGES = 100;

const LOST: Problem = {
  kind: 'unreachable',
  title: 'The approver connection was lost',
  detail: 'Requests that are made meanwhile may never be shown.',
};
const LONG_INTEGER: Problem = {
  kind: 'protocol-error',
  title: 'The world sent an integer above 2^53 − 1',
  detail: 'The inbox shows it as it was sent.',
};

export interface ApproverAccess {
  address: WorldAddress;
  token: string;
  /** Gets everything but the token. The manifest's `redact_paths` are the owner's to apply, as for a link. */
  record: (entry: Entry) => void;
  nextConnection: () => number;
}

export interface Arrival {
  manifest: WorldManifest;
  request: Notice<'safety.approval_requested'>;
  paramsText: string;
}

interface ApproverOptions extends ApproverAccess {
  clock: Clock;
  wallMs: () => number;
  onRequest: (arrival: Arrival) => void;
  onStatus: (wasOffline: boolean) => void;
}

/** One world's approver connection (AWP-APR-007), held until it is closed. */
export class Approver {
  status: Omit<ApproverStatus, 'world'>;
  readonly journal: Journal;
  readonly redactor = new Redactor();
  readonly #options: ApproverOptions;
  readonly #life = new AbortController();
  readonly #held: Promise<void>;
  #connection: ControlConnection | undefined;
  #manifest: WorldManifest | undefined;
  /** Requests that came ahead of the manifest. */
  #early: string[] = [];

  /** Throws on an address that must not be dialled. */
  constructor(options: ApproverOptions) {
    const { address, token, clock, nextConnection } = (this.#options = options);
    const problem = addressProblem(address, token);
    if (problem) throw new ProblemError(problem);
    this.status = { name: address.url, phase: 'connecting', isVerified: false, offline: [], unreadable: 0 };
    this.redactor.protect(token);
    const journal = (this.journal = new Journal((entry) => this.#record(entry)));
    const dial = createDialler({ address, journal, clock, nextConnection });
    // There is no session to end for a long integer (AWP-CTL-009), and hanging up would hide every other request.
    this.#held = this.#hold({ address, token, dial, journal, clock, isProbing: () => true });
  }

  get url(): string {
    return this.#options.address.url;
  }

  get isOnline(): boolean {
    return this.#connection?.socket.isOpen() ?? false;
  }

  async respond(response: Params<'safety.approval.respond'>): Promise<void> {
    if (!this.#connection) throw new Disconnected('safety.approval.respond');
    await this.#connection.request('safety.approval.respond', response, ANSWER_TIMEOUT_MS);
  }

  async close(): Promise<void> {
    this.#life.abort();
    await this.#connection?.close();
    await this.#held;
  }

  async #hold(access: WorldAccess): Promise<void> {
    const { clock, wallMs } = this.#options;
    let failures = 0;
    do {
      const triedNs = clock.nowNs();
      let problem = LOST;
      try {
        await this.#serve(access);
      } catch (error) {
        problem = toProblem(error);
      }
      const heardNs = this.#connection?.lastHeardNs ?? triedNs;
      if (heardNs - triedNs >= STABLE_MS * NS_PER_MS) failures = 0;
      this.#connection = this.#manifest = undefined;
      this.#early = [];
      if (this.#life.signal.aborted) return;
      const { phase, offline } = this.status;
      // The gap began when the world was last heard, which may be well before that was noticed.
      const outage =
        phase === 'offline'
          ? []
          : [{ fromAtMs: Math.round(wallMs() - (clock.nowNs() - heardNs) / NS_PER_MS) }];
      this.#publish({
        phase: 'offline',
        problem,
        isVerified: false,
        offline: [...offline, ...outage].slice(-REMEMBERED_OUTAGES),
      });
    } while (await sleep(clock, backoffMs(failures++), this.#life.signal));
  }

  /** Resolves when the connection has ended. */
  async #serve(access: WorldAccess): Promise<void> {
    const { clock, wallMs } = this.#options;
    const { connection, result } = await initialize(access, STANDARD_MODALITIES, this.#life.signal);
    const checked = await checkManifestInTurns(result, nextTurn);
    if (!('manifest' in checked) || this.#life.signal.aborted) {
      await connection.close();
      const violations = 'violations' in checked ? checked.violations : undefined;
      throw new ProblemError({
        kind: 'invalid-manifest',
        title: 'The world’s manifest is invalid',
        violations,
      });
    }
    this.#connection = connection;
    this.#manifest = checked.manifest;
    const offline = this.status.offline.map((outage) => ({ toAtMs: wallMs(), ...outage }));
    this.#publish({ name: checked.manifest.world.name, phase: 'online', problem: undefined, offline });
    for (const text of this.#early.splice(0)) this.#take(text);

    while (await sleep(clock, PING_PERIOD_MS, connection.socket.signal)) {
      const origin_ns = clock.nowNs();
      connection.request('ping', { origin_ns }, PONG_TIMEOUT_MS).catch((error: unknown) => {
        if (!(error instanceof Refusal) && connection.lastHeardNs <= origin_ns)
          connection.socket.cut('The world answered no ping');
      });
    }
  }

  #publish(change: Partial<Approver['status']>): void {
    const wasOffline = this.status.phase === 'offline';
    this.status = {
      ...this.status,
      ...change,
      ...(change.problem && { problem: this.redactor.scrub(change.problem) }),
    };
    this.#options.onStatus(wasOffline);
  }

  #record(raw: Entry): void {
    const entry =
      raw.kind === 'studio' && raw.event === 'notice' && raw.problem === INTEGER_TOLERATED
        ? { ...raw, problem: LONG_INTEGER }
        : raw;
    const author = entry.author === 'agent' ? 'approver' : entry.author;
    const clean = entry.kind === 'frame' ? entry : this.redactor.scrub(entry);
    this.#options.record({
      ...clean,
      author,
      ...(clean.kind === 'message' && author === 'approver' && this.#withoutPredicate(clean.text)),
    });
    if (raw.kind === 'message' && author === 'world') this.#take(raw.text);
  }

  /** A predicate repeats the params, at paths that the manifest's `redact_paths` do not name. */
  #withoutPredicate(text: string): { text: string } | undefined {
    if (!this.#manifest?.safety_policy.audit?.redact_paths?.length) return undefined;
    const message: unknown = JSON.parse(text);
    const scope = valueAt(message, ['params', 'standing', 'scope']);
    if (!isObject(scope)) return undefined;
    scope.predicate = { $comment: redactionTag(scope.predicate) };
    return { text: JSON.stringify(message) };
  }

  /** Requests are read from the text, since only that has their params exactly. */
  #take(text: string): void {
    const message = readMessage(text);
    if (message.type !== 'notification' || message.method !== 'safety.approval_requested') return;
    const manifest = this.#manifest;
    if (!manifest) return void this.#early.push(text);
    const request = message.params;
    if (!conforms('approval-requested', request)) {
      this.#publish({ isVerified: true, unreadable: this.status.unreadable + 1 });
      return;
    }
    const paramsText = rawMember(rawMember(text, 'params') ?? '', 'params') ?? JSON.stringify(request.params);
    this.#publish({ isVerified: true });
    this.#options.onRequest({ manifest, request, paramsText });
  }
}
