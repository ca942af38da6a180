import type { Cursor, QueryArgs, QueryName } from '#shared/api/queries.ts';
import { formatBytes, formatCount } from '#shared/base/format.ts';
import { toProblem, type Problem } from '#shared/base/problem.ts';
import type { Entry } from '#shared/data/records.ts';
import { nowNs } from '../system/clock.ts';
import type { Room } from '../awp/link/journal.ts';
import { BatchBuilder } from '../recording/batch.ts';
import { deferred, type Deferred } from '../system/waiting.ts';
import { Redactor } from './redactor.ts';

export interface FlightOptions {
  isDemo?: boolean;
  /** For a tapped agent: what the library calls a world that sent no manifest. */
  worldUrl?: string;
}

/** A file of the user's, or the flight recorder. */
export type RecordingPlace = { file: string } | 'library';

const BATCH_BYTES = 256 * 1024;
/** Compressing more than this would take a large share of a core from the recording itself. */
const FLOOD_BYTES_PER_MS = 32 * 1024;
const BATCH_DELAY_MS = 4;
/** Past the first of these waiting for the store, streams are paused; past the second, frames are dropped, and past twice that, messages. */
const ROOMY_BYTES = 16 * 1024 * 1024;
const MAX_QUEUED_BYTES = 256 * 1024 * 1024;

/** A stalled worker is stopped with batches unanswered, which `close` has reported. */
const ignoreEndedStore = (error: unknown) => {
  if (toProblem(error).kind !== 'session-lost') throw error;
};

type SpanEntry = Extract<Entry, { event: 'span' }>;

const isSpan = (entry: Entry): entry is SpanEntry => entry.kind === 'studio' && entry.event === 'span';

/** A span is handed in with its times on the clock of `nowNs`. */
const placed = ({ span, ...entry }: SpanEntry, originNs: number): Entry => ({
  ...entry,
  span: { ...span, startNs: span.startNs - originNs, endNs: span.endNs - originNs },
});

export const describeDroppedMessages = ({ count, bytes }: { count: number; bytes: number }) =>
  `The recorder dropped ${formatCount(count, 'message')} (${formatBytes(bytes)}) that came faster than they could be stored.`;

/** What a source needs of the data workers. */
export interface RecordStore {
  /** Resolves with the reason if the place cannot be written. */
  create(
    id: string,
    place: RecordingPlace,
    epochNs: bigint,
    options: FlightOptions,
  ): Promise<Problem | undefined>;
  /** Resolves with the topics that grew, and the batch for its memory to be used again. */
  append(
    id: string,
    batch: Uint8Array<ArrayBuffer>,
    /** While batches wait for the store or come in a flood, it spends no time on compression. */
    isBehind: boolean,
  ): Promise<{ topics: string[]; batch: Uint8Array<ArrayBuffer> }>;
  query<Name extends QueryName>(
    id: string,
    name: Name,
    args: QueryArgs<Name>,
    cursor: Cursor,
  ): Promise<unknown>;
  /** Resolves with the reason if the recording is incomplete. */
  close(id: string): Promise<Problem | undefined>;
}

interface RecorderOptions extends FlightOptions {
  id: string;
  service: RecordStore;
  place: RecordingPlace;
  /** Called once records can be queried, with the topics that grew. */
  onStored?: (topics: string[]) => void;
  /** Called at the first frame that is dropped. */
  onDrop?: () => void;
  maxQueuedBytes?: number;
}

/**
 * The wire thread's end of a source's store. It never waits: when the store falls too far behind it drops
 * frames, and messages only where memory would otherwise run out. It records exactly how much it dropped.
 */
export class Recorder {
  readonly redactor = new Redactor();
  /** Resolves with the reason if the place cannot be written. */
  readonly created: Promise<Problem | undefined>;
  /** All that could not be stored. */
  readonly dropped = { frames: 0, bytes: 0 };
  readonly droppedMessages = { count: 0, bytes: 0 };
  readonly #options: RecorderOptions;
  readonly #originNs = nowNs();
  readonly #batch = new BatchBuilder();
  readonly #lost = { frames: 0, bytes: 0 };
  #lostMessages = { count: 0, bytes: 0 };
  #lastNs = -1;
  #queuedBytes = 0;
  #sentMs = -Infinity;
  #room: Deferred<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(options: RecorderOptions) {
    this.#options = options;
    const { service, id, place, isDemo, worldUrl } = options;
    this.created = service.create(id, place, BigInt(Date.now()) * 1_000_000n, { isDemo, worldUrl });
  }

  /** The time of the last record. */
  get lastNs(): number {
    return this.#lastNs;
  }

  readonly record = (entry: Entry): void => {
    if (this.#isClosed) return;
    const { maxQueuedBytes = MAX_QUEUED_BYTES } = this.#options;
    if (entry.kind === 'frame' && this.#queuedBytes > maxQueuedBytes) {
      for (const tally of [this.#lost, this.dropped]) {
        tally.frames += 1;
        tally.bytes += entry.frame.payload.length;
      }
      if (this.dropped.frames === 1) this.#options.onDrop?.();
      return;
    }
    // Even a message that is dropped may hold a credential that a later one quotes.
    const redacted = this.redactor.redact(entry);
    if ((entry.kind === 'message' || isSpan(entry)) && this.#queuedBytes > 2 * maxQueuedBytes) {
      for (const tally of [this.#lostMessages, this.droppedMessages]) {
        tally.count += 1;
        tally.bytes += Buffer.byteLength(isSpan(entry) ? JSON.stringify(entry) : entry.text);
      }
      return;
    }
    this.#recordLoss();
    this.#batch.add(this.#stamp(), isSpan(redacted) ? placed(redacted, this.#originNs) : redacted);
    if (this.#batch.byteLength >= BATCH_BYTES) this.#send();
    else this.#timer ??= setTimeout(() => this.#send(), BATCH_DELAY_MS);
  };

  readonly room: Room = () =>
    this.#queuedBytes > ROOMY_BYTES ? (this.#room ??= deferred()).promise : undefined;

  query<Name extends QueryName>(
    name: Name,
    args: QueryArgs<Name>,
    cursor: Cursor,
    isTimePassing = true,
  ): Promise<unknown> {
    this.#send();
    return this.#options.service.query(
      this.#options.id,
      name,
      args,
      cursor === 'live' && isTimePassing ? this.#stamp() : cursor,
    );
  }

  /** Resolves with the reason if the recording is incomplete. */
  close(): Promise<Problem | undefined> {
    this.#recordLoss();
    this.#send();
    this.#isClosed = true;
    return this.#options.service.close(this.#options.id);
  }

  /** No two records share a time, which makes the time a position. */
  #stamp(): number {
    return (this.#lastNs = Math.max(this.#lastNs + 1, nowNs() - this.#originNs));
  }

  #recordLoss(): void {
    if (this.#lostMessages.count > 0) {
      const detail = describeDroppedMessages(this.#lostMessages);
      this.#batch.add(this.#stamp(), {
        kind: 'studio',
        author: 'studio',
        connection: 0,
        event: 'unrecorded',
        detail,
      });
      this.#lostMessages = { count: 0, bytes: 0 };
    }
    if (this.#lost.frames === 0) return;
    this.#batch.add(this.#stamp(), {
      kind: 'studio',
      author: 'studio',
      connection: 0,
      event: 'loss',
      ...this.#lost,
    });
    this.#lost.frames = this.#lost.bytes = 0;
  }

  #send(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const bytes = this.#batch.byteLength;
    if (bytes === 0) return;
    const [sentMs, nowMs] = [this.#sentMs, (this.#sentMs = performance.now())];
    const isBehind =
      this.#queuedBytes >= BATCH_BYTES ||
      (bytes >= BATCH_BYTES && bytes > FLOOD_BYTES_PER_MS * (nowMs - sentMs));
    this.#queuedBytes += bytes;
    const { service, id, onStored } = this.#options;
    void service.append(id, this.#batch.take(), isBehind).then(({ topics, batch }) => {
      this.#batch.recycle(batch);
      this.#queuedBytes -= bytes;
      if (this.#queuedBytes <= ROOMY_BYTES) {
        this.#room?.resolve();
        this.#room = undefined;
      }
      onStored?.(topics);
    }, ignoreEndedStore);
  }
}
