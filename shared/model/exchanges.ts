import type { RequestId } from '../awp/json-rpc.ts';
import { senderOf, type RecordOf } from '../records.ts';
import { Table } from './table.ts';

export interface PendingRequest {
  timeNs: number;
  method: string;
  params: unknown;
}

const RECENT_MESSAGES = 4096;

/** Pairs requests with replies. Ids are unique only per sender and connection (AWP-CTL-001). */
export class Exchanges {
  readonly #pending = new Map<number, Map<string, PendingRequest & { row: number }>>();
  readonly #pairs = new Table('timeNs', 'pairNs');

  request(record: RecordOf<'message'>, id: RequestId, method: string, params: unknown): void {
    const { connection, timeNs } = record;
    const pending = this.#pending.get(connection) ?? new Map<string, PendingRequest & { row: number }>();
    this.#pending.set(connection, pending);
    pending.set(JSON.stringify([senderOf(record) === 'world', id]), {
      timeNs,
      method,
      params,
      row: this.#pairs.length,
    });
    this.#pairs.append({ timeNs, pairNs: Infinity });
  }

  /** Returns the request that this answers. */
  reply(record: RecordOf<'message'>, id: RequestId | null): PendingRequest | undefined {
    const { connection, timeNs } = record;
    const key = JSON.stringify([senderOf(record) !== 'world', id]);
    const pending = this.#pending.get(connection);
    const request = pending?.get(key);
    if (!request) return undefined;
    pending?.delete(key);
    this.#pairs.set(request.row, 'pairNs', timeNs);
    this.#pairs.append({ timeNs, pairNs: request.timeNs });
    return request;
  }

  connectionClosed(connection: number): void {
    this.#pending.delete(connection);
  }

  /** The recent requests that were still unanswered at a time. */
  unansweredAt(timeNs: number): number[] {
    const end = this.#pairs.countUpTo('timeNs', timeNs);
    const times: number[] = [];
    for (let row = Math.max(0, end - RECENT_MESSAGES); row < end; row++)
      if (this.#pairs.get(row, 'pairNs') > timeNs) times.push(this.#pairs.get(row, 'timeNs'));
    return times;
  }

  /** The time of the other half of the message at `timeNs`, if it had come by `cursorNs`. */
  pairOf(timeNs: number, cursorNs: number): number | undefined {
    const row = this.#pairs.latest('timeNs', timeNs);
    return row?.timeNs === timeNs && row.pairNs <= cursorNs ? row.pairNs : undefined;
  }
}
