import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '#shared/problem.ts';
import type { StudioRecord } from '#shared/records.ts';
import { Epoch } from '../store/mcap-layout.ts';
import { segmentStart } from '../store/segment-run.ts';
import { fileBytes } from '../store/sink.ts';
import { Source } from '../store/source.ts';
import { pacer } from '../store/time-slice.ts';
import { FAULTLESS, type FileReading, type ReadOptions } from './file-reading.ts';
import { checkChunk } from './mcap-chunk.ts';
import { McapScan, type FoundChunk } from './mcap-scan.ts';

const MAX_LISTED_LOSSES = 20;
const LEAST_DOUBT_NS = 1e9;
const FOR_GOOD_NS = Number.MAX_SAFE_INTEGER;

const hasSoundTimes = ({ startNs, endNs }: FoundChunk) => startNs >= 0 && startNs <= endNs;

/** Topics are written in turn, so a cut takes chunks that reach back among those that are left. */
function doubtBeforeCutNs(chunks: FoundChunk[]): number {
  let [lastNs, longestNs] = [0, 0];
  for (const { startNs, endNs } of chunks.filter(hasSoundTimes))
    [lastNs, longestNs] = [Math.max(lastNs, endNs), Math.max(longestNs, endNs - startNs)];
  return lastNs - Math.max(LEAST_DOUBT_NS, 2 * longestNs);
}

function describeCut(name: string, size: number, { cutAt = size, hasAllChunks }: McapScan): string {
  if (hasAllChunks) return `${name} lacks the end of its summary; no record is missing.`;
  return cutAt < size
    ? `${name} was not finished: nothing after byte ${cutAt} of ${size} is whole.`
    : `${name} was not finished: all that it holds is whole, but its end is missing.`;
}

/** The status of a recording that has been read to its end and lacks nothing. */
export const wholeRecording = (totalBytes: number): FileReading['status'] => ({
  format: 'mcap',
  ...FAULTLESS,
  readBytes: totalBytes,
  totalBytes,
});

function openSegment(path: string) {
  const bytes = fileBytes(path);
  try {
    const { size } = statSync(path);
    const scan = new McapScan(bytes, size);
    return {
      name: basename(path),
      bytes,
      size,
      scan,
      epoch: new Epoch(scan.header.epochNs),
      channels: scan.channels,
    };
  } catch (error) {
    bytes.close();
    throw error;
  }
}

/** One of our MCAP files, or the segments of a flight recording. It is read where it is, never copied. */
export class RecordingFile implements FileReading {
  readonly source: Source;
  readonly paths: string[];
  isInDoubt = false;
  readonly #segments: ReturnType<typeof openSegment>[] = [];
  readonly #losses: string[] = [];
  /** The numbers of the segments that are followed by one that could not be read. */
  readonly #beforeUnread = new Set<number>();
  /** The chunks that have been checked and not yet wholly folded. Those of different topics overlap in time. */
  #waiting: { records: StudioRecord[]; next: number }[] = [];
  #readBytes = 0;

  constructor(paths: [string, ...string[]]) {
    this.paths = paths;
    const refusals: unknown[] = [];
    for (const path of paths) {
      try {
        this.#segments.push(openSegment(path));
      } catch (error) {
        refusals.push(error);
        this.#beforeUnread.add(this.#segments.length - 1);
        this.#lose(`${basename(path)} could not be read: ${messageOf(error)}.`);
      }
    }
    const [first] = this.#segments;
    if (!first) throw refusals[0];
    this.source = new Source(first.scan.header);
    for (const { bytes, scan } of this.#segments) this.source.store.segments.add(bytes, scan.header.fromNs);
  }

  get evidenceId(): string {
    return this.source.store.header.id;
  }

  get status(): FileReading['status'] {
    const { fold, store } = this.source;
    return {
      ...wholeRecording(this.#segments.reduce((sum, { size }) => sum + size, 0)),
      isComplete: this.#losses.length === 0,
      losses: this.#losses,
      clipOf: fold.log && { format: fold.log.format, chain: store.header.originalChain },
      readBytes: this.#readBytes,
    };
  }

  async read({ signal, onProgress }: ReadOptions): Promise<void> {
    const pace = pacer(signal, onProgress);
    for (const [number, segment] of this.#segments.entries()) {
      const { scan, name, size } = segment;
      const readBefore = this.#readBytes;
      const found: FoundChunk[] = [];
      for (const chunk of scan.chunks()) {
        // A later segment's context repeats what the earlier ones hold.
        if (number === 0 || chunk.startNs >= scan.header.fromNs) found.push(chunk);
        if (pace.isDue()) await pace.rest();
      }
      const { fold } = this.source;
      const nextNs = this.#segments[number + 1]?.scan.header.fromNs ?? FOR_GOOD_NS;
      if (scan.cutAt !== undefined)
        this.#lose(describeCut(this.#isLoneSegment(name) ? 'The recording' : name, size, scan));
      if (!scan.hasAllChunks || this.#beforeUnread.has(number))
        fold.lack({ fromNs: doubtBeforeCutNs(found), toNs: nextNs });
      // No checksum covers a chunk's times, and without them its loss could be anywhere.
      if (!found.every(hasSoundTimes)) fold.lack({ fromNs: scan.header.fromNs, toNs: nextNs });

      for (const chunk of found.sort((a, b) => a.startNs - b.startNs)) {
        this.#foldBefore(chunk.startNs);
        try {
          this.#adopt(number, segment, chunk);
        } catch (error) {
          this.isInDoubt ||= (error as NodeJS.ErrnoException).syscall !== undefined;
          this.#lose(`The chunk at byte ${chunk.recordsOffset} of ${name} was skipped: ${messageOf(error)}.`);
          fold.lack({ fromNs: chunk.startNs, toNs: chunk.endNs });
        }
        this.#readBytes += chunk.indexOffset - chunk.recordsOffset;
        if (pace.isDue()) await pace.rest();
      }
      this.#foldBefore(Infinity);
      this.#readBytes = readBefore + size;
    }
  }

  close(): void {
    this.source.store.close();
  }

  /** Its name is then only a row of digits. */
  #isLoneSegment(name: string): boolean {
    return this.paths.length === 1 && segmentStart(name) !== undefined;
  }

  #adopt(number: number, segment: ReturnType<typeof openSegment>, chunk: FoundChunk): void {
    const { topic, encoding, records, index, isIndexStored } = checkChunk(segment, chunk);
    const track = this.source.store.openTrack(topic, encoding);
    if (track.countUpTo(chunk.startNs - 1) < track.length) throw new Error('it overlaps an earlier one');
    track.adopt({ ...chunk, segment: number }, index, isIndexStored);
    this.#waiting.push({ records, next: 0 });
  }

  #foldBefore(limitNs: number): void {
    for (;;) {
      let earliest: { records: StudioRecord[]; next: number } | undefined;
      let record: StudioRecord | undefined;
      for (const run of this.#waiting) {
        const head = run.records[run.next];
        if (head && head.timeNs < (record?.timeNs ?? limitNs)) [earliest, record] = [run, head];
      }
      if (!earliest || !record) break;
      earliest.next += 1;
      this.source.apply(record);
    }
    this.#waiting = this.#waiting.filter(({ records, next }) => next < records.length);
  }

  #lose(sentence: string): void {
    if (this.#losses.length < MAX_LISTED_LOSSES) this.#losses.push(sentence);
  }
}
