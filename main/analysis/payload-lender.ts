import { hash } from 'node:crypto';
import { startTimeSlice } from '../system/time-slice.ts';
import type { Source } from '../recording/source.ts';

const MAX_INDEXED_FRAMES = 2_000_000;

/** 48 bits find a payload; the whole hash is checked before it is lent. */
const keyOf = (sha256: string) => Number.parseInt(sha256.slice(0, 12), 16);

/** What has been hashed of a source. It holds for any later snapshot of that source, in any thread. */
export interface PayloadIndex {
  timesNs: Map<number, number>;
  /** By topic: the time of the last frame. */
  hashedToNs: Map<string, number>;
}

/** Finds one source's payloads by their SHA-256, for logs that hold only hashes. */
export class PayloadLender {
  readonly index: PayloadIndex;
  readonly #source: Source;

  constructor(source: Source, index: PayloadIndex = { timesNs: new Map(), hashedToNs: new Map() }) {
    [this.#source, this.index] = [source, index];
  }

  /** Hashes more frames, for a slice of time. Returns whether it has done them all. */
  catchUp(): boolean {
    const hasTime = startTimeSlice();
    const { timesNs, hashedToNs } = this.index;
    for (const { track } of this.#source.store.channels) {
      const from = Math.max(track.countUpTo(hashedToNs.get(track.topic) ?? -1), track.firstIndex);
      for (const record of track.read(from, track.length)) {
        if (timesNs.size >= MAX_INDEXED_FRAMES) return true;
        if (record.kind === 'frame' && record.sha256 === undefined)
          timesNs.set(keyOf(hash('sha256', record.frame.payload)), record.timeNs);
        hashedToNs.set(track.topic, record.timeNs);
        if (!hasTime()) return false;
      }
    }
    return true;
  }

  find(sha256: string): Uint8Array | undefined {
    const timeNs = this.index.timesNs.get(keyOf(sha256));
    const record = timeNs === undefined ? undefined : this.#source.store.find(timeNs)?.record;
    const payload = record?.kind === 'frame' ? record.frame.payload : undefined;
    return payload && hash('sha256', payload) === sha256 ? payload : undefined;
  }
}
