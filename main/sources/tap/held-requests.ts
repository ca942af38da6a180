import type { Breakpoint, HeldRequest } from '#shared/api/tap.ts';
import { numberAt, textAt, valueAt } from '#shared/base/json.ts';
import type { ErrorName } from '#shared/awp/errors.ts';
import { declined } from '#shared/base/problem.ts';
import type { AgentSink } from './tapped-agent.ts';

const MAX_PARAMS_CHARACTERS = 2000;

/** An agent that does not wait for answers must not fill the memory. */
const MAX_HELD = 256;

export interface RefusalReason {
  error: ErrorName;
  /** A sentence, which the agent is told too. */
  why: string;
}

/** A retryable refusal, since the world has not judged the request (AWP-ERR-001). */
export const busy = (why: string): RefusalReason => ({ error: 'AWP_BUSY', why });

/** A request on its way to the world. */
export interface AgentRequest {
  method: Breakpoint['method'];
  params: unknown;
  connection: number;
  forward(): void;
  refuse(refusal: RefusalReason): void;
}

type Note = (action: string, detail: string, connection: number) => void;

const describeIntent = ({ method, params }: AgentRequest) =>
  [method, textAt(params, 'type'), textAt(params, 'action_id')].filter(Boolean).join(' ');

/** One agent's breakpoints, and the requests that wait at them. */
export class HeldRequests {
  breakpoints: Breakpoint[] = [];
  readonly #held = new Map<number, { intent: AgentRequest; view: HeldRequest }>();
  readonly #note: Note;
  readonly #redact: AgentSink['redact'];
  #lastHandle = 0;

  constructor(note: Note, redact: AgentSink['redact']) {
    this.#note = note;
    this.#redact = redact;
  }

  get views(): HeldRequest[] {
    return [...this.#held.values()].map(({ view }) => view);
  }

  matches({ method, params }: AgentRequest): boolean {
    return this.breakpoints.some((breakpoint) => {
      const type = 'type' in breakpoint ? breakpoint.type : undefined;
      return breakpoint.method === method && (type === undefined || type === textAt(params, 'type'));
    });
  }

  hold(intent: AgentRequest, staleAtMs: number | undefined): void {
    if (this.#held.size >= MAX_HELD) {
      this.refuseUnheld(intent, busy('The studio holds too many requests already.'));
      return;
    }
    const { method } = intent;
    const params = this.#redacted(intent);
    const handle = ++this.#lastHandle;
    const particulars =
      method === 'world.tick'
        ? { count: numberAt(params, 'count') ?? 1 }
        : {
            actionId: textAt(params, 'action_id'),
            type: textAt(params, 'type'),
            params: JSON.stringify(valueAt(params, ['params']) ?? {}).slice(0, MAX_PARAMS_CHARACTERS),
            staleAtMs,
          };
    this.#held.set(handle, { intent, view: { handle, method, heldAtMs: Date.now(), ...particulars } });
    this.#note('hold', describeIntent(intent), intent.connection);
  }

  release(handle: number): void {
    const intent = this.#take(handle);
    intent.forward();
    this.#note('release', describeIntent(intent), intent.connection);
  }

  refuse(handle: number, refusal: RefusalReason): void {
    this.refuseUnheld(this.#take(handle), refusal);
  }

  refuseAll(refusal: RefusalReason, which: (intent: AgentRequest) => boolean): void {
    for (const [handle, { intent }] of this.#held) if (which(intent)) this.refuse(handle, refusal);
  }

  refuseSubmits(refusal: RefusalReason): void {
    this.refuseAll(refusal, ({ method }) => method === 'action.submit');
  }

  refuseUnheld(intent: AgentRequest, refusal: RefusalReason): void {
    intent.refuse(refusal);
    this.#note('refuse', `${describeIntent(intent)}: ${refusal.why}`, intent.connection);
  }

  /** The request's params as the recording will have them. */
  #redacted({ params, connection }: AgentRequest): unknown {
    const text = JSON.stringify({ params });
    const entry = this.#redact({ kind: 'message', author: 'agent', connection, text });
    return entry.kind === 'message' ? valueAt(JSON.parse(entry.text), ['params']) : undefined;
  }

  #take(handle: number): AgentRequest {
    const held = this.#held.get(handle);
    if (!held) throw declined('That request is no longer held');
    this.#held.delete(handle);
    return held.intent;
  }
}
