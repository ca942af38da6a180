import { LRUCache } from 'lru-cache';
import { LIMITS } from '../base/limits.ts';
import type { RecordOf, StudioRecord } from '../data/records.ts';
import type { TimeRange } from '../data/time-range.ts';
import type { SessionFold } from './session-fold.ts';
import type { Sessions } from './sessions.ts';

/** A connection that never gets a session has no use for more. */
const MAX_UNCLAIMED_RUNS = 1024;
const HANDSHAKE = new Set(['initialize', 'session.open', 'session.resume']);

interface Connection {
  /** For a stream: the control connection whose session it serves. */
  control?: number;
  /** The row of the session that it serves, or last served. */
  session?: number;
  /** Whether that session counts it among its own. */
  isServing?: boolean;
  isClosed?: boolean;
  /** Its `initialize`. `askedNs` is cleared once a session has begun with it. */
  greeting?: { agent: string | undefined; askedNs?: number; timesNs: number[] };
  /** Set from the start of a handshake: the records that will belong to the session which it opens. */
  unclaimed?: TimeRange[];
}

/** Says which session each connection serves, and so whose each record is. */
export class Connections {
  readonly #sessions: Sessions;
  readonly #onClosed: (number: number) => void;
  /** A log does not say when a connection closes, so the one that has been quiet longest is taken to have. */
  readonly #known = new LRUCache<number, Connection>({
    maxSize: LIMITS.connections,
    sizeCalculation: () => 1,
    dispose: (connection, number) => this.#close(number, connection),
  });
  /** The time of the last record that was assigned. */
  #lastNs = -1;
  #last: { number: number; connection: Connection } | undefined;

  constructor(sessions: Sessions, onClosed: (number: number) => void) {
    [this.#sessions, this.#onClosed] = [sessions, onClosed];
  }

  /** The session that an open connection serves, or last served. */
  sessionOf(number: number): SessionFold | undefined {
    const own = this.#get(number);
    const control = this.#controlOf(own);
    return own.isClosed || control.isClosed ? undefined : this.#lastSessionOf(control);
  }

  apply({ connection: number, event, parent, timeNs }: RecordOf<'connection'>): void {
    const connection = this.#get(number);
    if (event === 'closed') {
      const session = this.#close(number, connection);
      if (session?.isOpen && session.connections === 0) session.change(timeNs, { state: 'suspended' });
    } else if (parent !== undefined) {
      [connection.control, connection.isClosed] = [parent, false];
      this.sessionOf(number)?.streams.append({ timeNs });
    }
  }

  noteRequest(number: number, method: string): void {
    if (HANDSHAKE.has(method) && !this.sessionOf(number)?.isOpen) this.#get(number).unclaimed ??= [];
  }

  greet(number: number, agent: string | undefined, askedNs: number, answeredNs: number): void {
    this.#get(number).greeting = { agent, askedNs, timesNs: [askedNs, answeredNs] };
  }

  /** Who the agent said it is and, for the first session since, when. */
  takeGreeting(number: number): { agent?: string; askedNs?: number } {
    const { greeting } = this.#get(number);
    const taken = { ...greeting };
    if (greeting) greeting.askedNs = undefined;
    return taken;
  }

  /** The session gets the records of its handshake, and those at `timesNs`, though another may have them too. */
  serve(number: number, row: number, timesNs: (number | undefined)[]): void {
    const connection = this.#get(number);
    this.#leave(connection);
    const { unclaimed = [], greeting } = connection;
    Object.assign(connection, { session: row, isServing: true, isClosed: false, unclaimed: undefined });
    const session = this.#lastSessionOf(connection);
    if (!session) return;
    session.connections += 1;
    this.#sessions.noteServed(row);
    for (const run of unclaimed) session.claim(run);
    for (const timeNs of [...(greeting?.timesNs ?? []), ...timesNs])
      if (timeNs !== undefined) session.claim({ fromNs: timeNs, toNs: timeNs });
  }

  /** Gives a record that is on no connection to the session which it names. The session grows no longer by it. */
  assignTo(row: number, timeNs: number): SessionFold | undefined {
    const session = this.#sessions.hold(row, timeNs);
    session?.claimNext(timeNs, this.#lastNs);
    this.#lastNs = timeNs;
    if (!session?.isOpen) this.#sessions.noteIdle(row, timeNs);
    return session;
  }

  /** Gives a record that has been applied to its session. Returns false if it is on no connection and has none. */
  assign({ connection: number, kind, timeNs }: StudioRecord): boolean {
    const connection = this.#controlOf(this.#get(number));
    const previousNs = this.#lastNs;
    this.#lastNs = timeNs;
    let row = connection.unclaimed ? undefined : connection.session;
    if (kind === 'frame') row ??= connection.session ?? this.#sessions.length - 1;
    const session = row === undefined ? undefined : this.#sessions.hold(row, timeNs);
    if (row !== undefined && session) {
      session.claimNext(timeNs, previousNs);
      if (!session.isOpen) this.#sessions.noteIdle(row, timeNs);
      return true;
    }
    if (number === 0) return false;
    const runs = (connection.unclaimed ??= []);
    const last = runs.at(-1);
    if (last?.toNs === previousNs) last.toNs = timeNs;
    else if (runs.length < MAX_UNCLAIMED_RUNS) runs.push({ fromNs: timeNs, toNs: timeNs });
    return true;
  }

  #get(number: number): Connection {
    if (this.#last?.number === number) return this.#last.connection;
    let connection = this.#known.get(number);
    if (!connection) this.#known.set(number, (connection = {}));
    this.#last = { number, connection };
    return connection;
  }

  #controlOf(connection: Connection): Connection {
    const { control } = connection;
    return control === undefined ? connection : (this.#known.get(control) ?? this.#get(control));
  }

  #lastSessionOf({ session }: Connection): SessionFold | undefined {
    return session === undefined ? undefined : this.#sessions.hold(session, this.#lastNs);
  }

  /** Returns the session that it served. */
  #leave(connection: Connection): SessionFold | undefined {
    const session = connection.isServing ? this.#lastSessionOf(connection) : undefined;
    connection.isServing = false;
    if (!session || connection.session === undefined) return undefined;
    // A session that had ended may have been read again, and then counts none.
    session.connections = Math.max(0, session.connections - 1);
    if (session.connections === 0) this.#sessions.noteIdle(connection.session, this.#lastNs);
    return session;
  }

  #close(number: number, connection: Connection): SessionFold | undefined {
    Object.assign(connection, { isClosed: true, greeting: undefined, unclaimed: undefined });
    this.#onClosed(number);
    return this.#leave(connection);
  }
}
