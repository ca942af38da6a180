import { formatCount, formatTime } from '#shared/base/format.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { segmentStart } from '../../recording/segment-run.ts';
import { Source } from '../../recording/source.ts';
import { pacer } from '../../system/time-slice.ts';
import { FAULTLESS, completenessOf, type FileReading, type ReadOptions } from './file-reading.ts';
import { hasSoundTimes, type Segment, type Segments } from './segments.ts';
import { checkTables } from './table-check.ts';
import { checkChunk, type TopicRun } from '../../recording/mcap-chunk.ts';
import type { FoundChunk, Stop } from '../../recording/mcap-scan.ts';

const LEAST_DOUBT_NS = 1e9;
const FOR_GOOD_NS = Number.MAX_SAFE_INTEGER;

/** From when a cut file may lack records. Chunks of different topics overlap, so a lost one may begin before the cut. */
function doubtBeforeCutNs(chunks: FoundChunk[]): number {
  let [lastNs, longestNs] = [0, 0];
  for (const { startNs, endNs } of chunks.filter(hasSoundTimes))
    [lastNs, longestNs] = [Math.max(lastNs, endNs), Math.max(longestNs, endNs - startNs)];
  return lastNs - Math.max(LEAST_DOUBT_NS, 2 * longestNs);
}

function describeStop(name: string, size: number, { cause, atByte }: Stop): string {
  if (cause === 'damage')
    return `${name} is damaged at byte ${atByte} of ${size}, and nothing after that could be read.`;
  return atByte < size
    ? `${name} was not finished: nothing after byte ${atByte} of ${size} is whole.`
    : `${name} was not finished: all that it holds is whole, but its end is missing.`;
}

const describeSkipped = (name: string, { recordsOffset }: FoundChunk, reason: string) =>
  `The chunk at byte ${recordsOffset} of ${name} was skipped: ${reason}.`;

/** The status of a recording that has been read to its end. */
export function recordingStatus({ fold, store }: Source, segments: Segment[]): FileReading['status'] {
  const totalBytes = segments.reduce((sum, { size }) => sum + size, 0);
  const clipOf = fold.log && { format: fold.log.format, chain: store.header.originalChain };
  return {
    format: 'mcap',
    ...FAULTLESS,
    ...completenessOf(fold.losses),
    clipOf,
    readBytes: totalBytes,
    totalBytes,
  };
}

/** Records that have been checked, and are folded as far as `next`. */
interface Waiting {
  run: TopicRun;
  next: number;
  chunk: FoundChunk;
  /** The last sequence number of its topic that was folded, and when. */
  last: { timeNs: number; sequence: number };
}

/** A recording, repacked or not, or the segments of a flight recording. It is read where it is. */
export class RecordingFile implements FileReading {
  readonly source: Source;
  readonly paths: string[];
  isInDoubt = false;
  readonly isFollowed = false;
  readonly #segments: Segment[];
  /** Those of different topics overlap in time. */
  #waiting: Waiting[] = [];
  readonly #unread: Segments['unread'];
  readonly #lastByTopic = new Map<string, Waiting['last']>();
  #readBytes = 0;
  #notes: string[] = [];

  constructor({ paths, opened, unread, damage }: Segments, scratchFolder: string) {
    [this.paths, this.#segments, this.#unread] = [paths, opened, unread];
    const [first] = opened;
    this.source = new Source(first.scan.header, undefined, {
      files: opened.map(({ file }) => file),
      scratchFolder,
    });
    for (const { bytes, scan } of opened) this.source.store.segments.add(bytes, scan.header.fromNs);
    if (damage) this.#markDamage({ fromNs: 0, toNs: FOR_GOOD_NS }, damage);
    for (const { after, detail } of this.#unread)
      if (after < 0) this.#markDamage({ fromNs: 0, toNs: first.scan.header.fromNs }, detail);
  }

  get evidenceId(): string {
    return this.source.store.header.id;
  }

  get status(): FileReading['status'] {
    return {
      ...recordingStatus(this.source, this.#segments),
      notes: this.#notes,
      readBytes: this.#readBytes,
    };
  }

  async read({ signal, onProgress }: ReadOptions): Promise<void> {
    const pace = pacer(signal, onProgress);
    const cuts: string[] = [];
    for (const [number, segment] of this.#segments.entries()) {
      const { scan, size } = segment;
      const readBefore = this.#readBytes;
      // A later segment's context repeats what the earlier ones hold.
      const newFromNs = number > 0 ? scan.header.fromNs : -Infinity;
      const found: FoundChunk[] = [];
      for (const chunk of scan.chunks()) {
        const isContext = chunk.startNs === chunk.endNs && chunk.endNs < newFromNs;
        if (!isContext) found.push(chunk);
        if (pace.isDue()) await pace.rest();
      }
      const span = {
        fromNs: scan.header.fromNs,
        toNs: this.#segments[number + 1]?.scan.header.fromNs ?? FOR_GOOD_NS,
      };
      this.#markEnding(number, segment, { fromNs: doubtBeforeCutNs(found), toNs: span.toNs });
      if (scan.mismatch) this.#markDamage(span, `${this.#nameOf(segment)} is damaged: ${scan.mismatch}.`);
      if (scan.stop && scan.hasAllChunks)
        cuts.push(`${this.#nameOf(segment)} lacks the end of its summary; no record is missing.`);

      for (const chunk of found.sort((a, b) => a.startNs - b.startNs)) {
        this.#foldBefore(chunk.startNs, number, segment);
        try {
          this.#check(segment, chunk, newFromNs);
        } catch (error) {
          this.isInDoubt ||= (error as NodeJS.ErrnoException).syscall !== undefined;
          // No checksum covers a chunk's times, and without them its loss could be anywhere.
          const gap = hasSoundTimes(chunk) ? { fromNs: chunk.startNs, toNs: chunk.endNs } : span;
          this.#markDamage(gap, describeSkipped(segment.name, chunk, messageOf(error)));
        }
        this.#readBytes += chunk.storedBytes;
        if (pace.isDue()) await pace.rest();
      }
      this.#foldBefore(Infinity, number, segment);
      this.#readBytes = readBefore + size;
    }
    this.source.fold.reachEnd(this.source.endNs, cuts);
    this.#notes = await checkTables(this.source, this.#segments, pace);
  }

  close(): void {
    this.source.close();
  }

  /** The name of a lone segment is only a row of digits. */
  #nameOf({ name }: Segment): string {
    return this.paths.length === 1 && segmentStart(name) !== undefined ? 'The recording' : name;
  }

  #markDamage(range: TimeRange, detail: string): void {
    this.source.fold.markGap({ ...range, detail, isCut: false });
  }

  #markEnding(number: number, segment: Segment, range: TimeRange): void {
    const { stop, hasAllChunks } = segment.scan;
    if (stop && !hasAllChunks) {
      const isCut = stop.cause === 'cut' && number === this.#segments.length - 1;
      this.source.fold.markGap({
        ...range,
        isCut,
        detail: describeStop(this.#nameOf(segment), segment.size, stop),
      });
    }
    for (const { after, detail } of this.#unread) if (after === number) this.#markDamage(range, detail);
  }

  #check(segment: Segment, chunk: FoundChunk, fromNs: number): void {
    const held = [...new Set(this.#waiting.map((waiting) => waiting.chunk)), chunk];
    if (
      chunk.compression !== 0 &&
      held.length > 1 &&
      held.reduce((sum, each) => sum + each.recordsBytes, 0) > LIMITS.chunkBytes
    )
      throw new Error(`it and those that it overlaps unpack to more than ${LIMITS.chunkBytes / MIB} MiB`);
    for (const run of checkChunk(segment, chunk, fromNs)) {
      const last = this.#lastByTopic.get(run.topic) ?? { timeNs: 0, sequence: Infinity };
      this.#lastByTopic.set(run.topic, last);
      this.#waiting.push({ run, next: 0, chunk, last });
    }
  }

  /** Chunks that mix topics do not begin in each topic's order, so a track takes on its share only when that is due. */
  #adopt({ run, chunk }: Waiting, number: number, { name }: Segment): boolean {
    const { topic, encoding, channelId, records, hasIndex } = run;
    const [timeNs = 0, endNs = 0, count] = [records[0]?.timeNs, records.at(-1)?.timeNs, records.length];
    const track = this.source.store.openChunkTrack(topic, encoding);
    if (track.countUpTo(timeNs - 1) < track.length) {
      this.#markDamage(
        { fromNs: timeNs, toNs: endNs },
        describeSkipped(name, chunk, 'it overlaps an earlier one'),
      );
      return false;
    }
    track.adopt({
      ...chunk,
      segment: number,
      channelId,
      timeNs,
      endNs,
      count,
      hasIndex: Number(hasIndex),
      indexCrc: 0,
    });
    return true;
  }

  /** A topic's records are numbered, which shows a chunk or a whole segment that has gone without a trace. */
  #checkSequence({ run, next, last }: Waiting, timeNs: number): void {
    const sequence = run.sequences[next] ?? 0;
    const missing = sequence - last.sequence - 1;
    if (missing > 0) {
      const range = { fromNs: last.timeNs, toNs: timeNs };
      const detail = `The recording lacks ${formatCount(missing, 'record')} from ${formatTime(last.timeNs)} on.`;
      if (this.source.fold.losses.gapsIn(range).length === 0) this.#markDamage(range, detail);
    }
    last.timeNs = timeNs;
    last.sequence = sequence;
  }

  #foldBefore(limitNs: number, number: number, segment: Segment): void {
    for (;;) {
      let earliest: Waiting | undefined;
      let record: StudioRecord | undefined;
      for (const waiting of this.#waiting) {
        const head = waiting.run.records[waiting.next];
        if (head && head.timeNs < (record?.timeNs ?? limitNs)) [earliest, record] = [waiting, head];
      }
      if (!earliest || !record) break;
      if (earliest.next === 0 && !this.#adopt(earliest, number, segment)) {
        earliest.next = Infinity;
        continue;
      }
      // Copies that give a segment its context are not numbered.
      if (record.timeNs >= segment.scan.header.fromNs) this.#checkSequence(earliest, record.timeNs);
      earliest.next += 1;
      this.source.apply(record);
    }
    this.#waiting = this.#waiting.filter(({ run, next }) => next < run.records.length);
  }
}
