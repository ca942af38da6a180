import { hash } from 'node:crypto';
import { startTimeSlice } from '../system/time-slice.ts';
import type { Source } from '../recording/source.ts';

const MAX_INDEXED_FRAMES = 2_000_000;

/** 48 bits find a payload; the whole hash is checked before it is lent. */
const keyOf = (sha256: string) => Number.parseInt(sha256.slice(0, 12), 16);

/** Finds one source's payloads by their SHA-256, for logs that hold only hashes. */
export class PayloadLender {
  readonly #source: Source;
  readonly #timesNs = new Map<number, number>();
  readonly #hashedCounts = new Map<string, number>();

  constructor(source: Source) {
    this.#source = source;
  }

  /** Hashes more frames, for a slice of time. */
  catchUp(): { hasGrown: boolean; isDone: boolean } {
    const hasTime = startTimeSlice();
    const before = this.#timesNs.size;
    const result = (isDone: boolean) => ({ hasGrown: this.#timesNs.size > before, isDone });
    for (const { track } of this.#source.store.channels) {
      let index = Math.max(this.#hashedCounts.get(track.topic) ?? 0, track.firstIndex);
      for (const record of track.read(index, track.length)) {
        if (this.#timesNs.size >= MAX_INDEXED_FRAMES) return result(true);
        if (record.kind === 'frame' && record.sha256 === undefined)
          this.#timesNs.set(keyOf(hash('sha256', record.frame.payload)), record.timeNs);
        this.#hashedCounts.set(track.topic, ++index);
        if (!hasTime()) return result(false);
      }
    }
    return result(true);
  }

  find(sha256: string): Uint8Array | undefined {
    const timeNs = this.#timesNs.get(keyOf(sha256));
    const record = timeNs === undefined ? undefined : this.#source.store.find(timeNs)?.record;
    const payload = record?.kind === 'frame' ? record.frame.payload : undefined;
    return payload && hash('sha256', payload) === sha256 ? payload : undefined;
  }
}
