import type { RequestId } from '../awp/json-rpc.ts';
import { senderOf, type RecordOf } from '../data/records.ts';
import type { Table } from '../tables/table.ts';
import type { Tables } from '../tables/tables.ts';

export interface PendingRequest {
  timeNs: number;
  line?: number;
  id: RequestId;
  method: string;
  params: unknown;
  isFromWorld: boolean;
  undelivered?: true;
  /** Set if an earlier request with its id was still unanswered, so that a reply may be to either. */
  isAmbiguous: boolean;
}

const RECENT_MESSAGES = 4096;

/** Pairs requests with replies. Ids are unique only per sender and connection (AWP-CTL-001). */
export class Exchanges {
  private readonly pending = new Map<number, Map<string, PendingRequest & { row: number }>>();
  private readonly pairs: Table<'timeNs' | 'pairNs'>;

  constructor(tables: Tables) {
    this.pairs = tables.table('exchanges', 'timeNs', 'pairNs');
  }

  request(record: RecordOf<'message'>, id: RequestId, method: string, params: unknown): PendingRequest {
    const { connection, timeNs, line, undelivered } = record;
    const pending = this.pending.get(connection) ?? new Map<string, PendingRequest & { row: number }>();
    this.pending.set(connection, pending);
    const isFromWorld = senderOf(record) === 'world';
    const key = JSON.stringify([isFromWorld, id]);
    const earlier = pending.get(key);
    const isAmbiguous = earlier !== undefined && !earlier.undelivered;
    const request = {
      timeNs,
      line,
      id,
      method,
      params,
      isFromWorld,
      undelivered,
      isAmbiguous,
      row: this.pairs.length,
    };
    pending.delete(key);
    pending.set(key, request);
    this.pairs.append({ timeNs, pairNs: Infinity });
    return request;
  }

  /** Returns the request that this answers. */
  reply(record: RecordOf<'message'>, id: RequestId | null): PendingRequest | undefined {
    const { connection, timeNs } = record;
    const key = JSON.stringify([senderOf(record) !== 'world', id]);
    const pending = this.pending.get(connection);
    const request = pending?.get(key);
    if (!request) return undefined;
    pending?.delete(key);
    this.pairs.set(request.row, 'pairNs', timeNs);
    this.pairs.append({ timeNs, pairNs: request.timeNs });
    return request;
  }

  /** A connection's unanswered requests, oldest first. */
  pendingOn(connection: number): Iterable<PendingRequest> {
    return this.pending.get(connection)?.values() ?? [];
  }

  isAwaiting(method: string): boolean {
    return [...this.pending.values()].some((requests) =>
      [...requests.values()].some((each) => each.method === method),
    );
  }

  connectionClosed(connection: number): void {
    this.pending.delete(connection);
  }

  /** The recent requests that were still unanswered at a time. */
  unansweredAt(timeNs: number): number[] {
    const end = this.pairs.countUpTo('timeNs', timeNs);
    const times: number[] = [];
    for (let row = Math.max(0, end - RECENT_MESSAGES); row < end; row++)
      if (this.pairs.get(row, 'pairNs') > timeNs) times.push(this.pairs.get(row, 'timeNs'));
    return times;
  }

  /** The time of the other half of the message at `timeNs`, if it had come by `cursorNs`. */
  pairOf(timeNs: number, cursorNs: number): number | undefined {
    const row = this.pairs.latest('timeNs', timeNs);
    return row?.timeNs === timeNs && row.pairNs <= cursorNs ? row.pairNs : undefined;
  }
}
