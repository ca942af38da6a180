import { basename } from 'node:path';
import { formatCount, formatTime } from '#shared/base/format.ts';
import type { TimeRange } from '#shared/data/time-range.ts';
import type { Losses } from '#shared/model/losses.ts';
import { messageOf } from '#shared/base/problem.ts';
import type { StudioRecord } from '#shared/data/records.ts';
import { DiskFile } from '../../recording/disk-file.ts';
import { Epoch } from '../../recording/mcap-layout.ts';
import type { RecordingHeader } from '../../recording/recording-header.ts';
import { segmentStart } from '../../recording/segment-run.ts';
import { fileBytes } from '../../recording/sink.ts';
import { Source } from '../../recording/source.ts';
import { pacer } from '../../system/time-slice.ts';
import { FAULTLESS, completenessOf, type FileReading, type ReadOptions } from './file-reading.ts';
import { checkChunk } from '../../recording/mcap-chunk.ts';
import { McapScan, type FoundChunk, type Stop } from '../../recording/mcap-scan.ts';

const LEAST_DOUBT_NS = 1e9;
const FOR_GOOD_NS = Number.MAX_SAFE_INTEGER;

const hasSoundTimes = ({ startNs, endNs }: FoundChunk) => startNs >= 0 && startNs <= endNs;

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

/** The status of a recording that has been read to its end. */
export const recordingStatus = (losses: Losses | undefined, totalBytes: number): FileReading['status'] => ({
  format: 'mcap',
  ...FAULTLESS,
  ...completenessOf(losses),
  readBytes: totalBytes,
  totalBytes,
});

function openSegment(path: string) {
  const bytes = fileBytes(path);
  try {
    const file = new DiskFile(path);
    const size = file.bytes;
    const scan = new McapScan(bytes, size);
    return {
      name: basename(path),
      file,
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

export function readHeader(path: string): RecordingHeader {
  const { bytes, scan } = openSegment(path);
  bytes.close();
  return scan.header;
}

type Segment = ReturnType<typeof openSegment>;

/** One of our MCAP files, or the segments of a flight recording. It is read where it is, never copied. */
export class RecordingFile implements FileReading {
  readonly source: Source;
  readonly paths: string[];
  isInDoubt = false;
  readonly isFollowed = false;
  readonly #segments: Segment[] = [];
  /** The chunks that have been checked and not yet wholly folded. Those of different topics overlap in time. */
  #waiting: { records: StudioRecord[]; next: number }[] = [];
  /** Why each segment could not be read, by the number of the one before it. */
  readonly #unread: { after: number; detail: string }[] = [];
  readonly #lastChunks = new Map<string, { endNs: number; next: number }>();
  #readBytes = 0;

  constructor(paths: [string, ...string[]]) {
    this.paths = paths;
    const refusals: unknown[] = [];
    for (const path of paths) {
      try {
        this.#segments.push(openSegment(path));
      } catch (error) {
        refusals.push(error);
        const detail = `${basename(path)} could not be read: ${messageOf(error)}.`;
        this.#unread.push({ after: this.#segments.length - 1, detail });
      }
    }
    const [first] = this.#segments;
    if (!first) throw refusals[0];
    this.source = new Source(
      first.scan.header,
      undefined,
      this.#segments.map(({ file }) => file),
    );
    for (const { bytes, scan } of this.#segments) this.source.store.segments.add(bytes, scan.header.fromNs);
    for (const { after, detail } of this.#unread)
      if (after < 0) this.#markDamage({ fromNs: 0, toNs: first.scan.header.fromNs }, detail);
  }

  get evidenceId(): string {
    return this.source.store.header.id;
  }

  get status(): FileReading['status'] {
    const { fold, store } = this.source;
    return {
      ...recordingStatus(
        fold.losses,
        this.#segments.reduce((sum, { size }) => sum + size, 0),
      ),
      clipOf: fold.log && { format: fold.log.format, chain: store.header.originalChain },
      readBytes: this.#readBytes,
    };
  }

  async read({ signal, onProgress }: ReadOptions): Promise<void> {
    const pace = pacer(signal, onProgress);
    const cuts: string[] = [];
    for (const [number, segment] of this.#segments.entries()) {
      const { scan, name, size } = segment;
      const readBefore = this.#readBytes;
      const found: FoundChunk[] = [];
      for (const chunk of scan.chunks()) {
        // A later segment's context repeats what the earlier ones hold.
        const isContext = number > 0 && chunk.startNs === chunk.endNs && chunk.endNs < scan.header.fromNs;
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
        this.#foldBefore(chunk.startNs);
        try {
          this.#adopt(number, segment, chunk);
        } catch (error) {
          this.isInDoubt ||= (error as NodeJS.ErrnoException).syscall !== undefined;
          // No checksum covers a chunk's times, and without them its loss could be anywhere.
          const gap = hasSoundTimes(chunk) ? { fromNs: chunk.startNs, toNs: chunk.endNs } : span;
          this.#markDamage(
            gap,
            `The chunk at byte ${chunk.recordsOffset} of ${name} was skipped: ${messageOf(error)}.`,
          );
        }
        this.#readBytes += chunk.indexOffset - chunk.recordsOffset;
        if (pace.isDue()) await pace.rest();
      }
      this.#foldBefore(Infinity);
      this.#readBytes = readBefore + size;
    }
    this.source.fold.reachEnd(this.source.endNs, cuts);
  }

  close(): void {
    this.source.store.close();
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

  #adopt(number: number, segment: Segment, chunk: FoundChunk): void {
    const { topic, encoding, records, index, sequence, isIndexStored } = checkChunk(segment, chunk);
    const track = this.source.store.openTrack(topic, encoding);
    if (track.countUpTo(chunk.startNs - 1) < track.length) throw new Error('it overlaps an earlier one');
    this.#checkSequence(topic, sequence, records, segment.scan.header.fromNs);
    track.adopt({ ...chunk, segment: number }, index, isIndexStored);
    this.#waiting.push({ records, next: 0 });
  }

  /** A topic's records are numbered, which shows a chunk or a whole segment that has gone without a trace. */
  #checkSequence(topic: string, sequence: number, records: StudioRecord[], fromNs: number): void {
    const [startNs = 0, endNs = 0] = [records[0]?.timeNs, records.at(-1)?.timeNs];
    // Copies that give a segment its context are not numbered.
    if (endNs < fromNs) return;
    const last = this.#lastChunks.get(topic);
    this.#lastChunks.set(topic, { endNs, next: sequence + records.length });
    if (!last || sequence <= last.next) return;
    const range = { fromNs: last.endNs, toNs: startNs };
    if (this.source.fold.losses.gapsIn(range).length === 0)
      this.#markDamage(
        range,
        `The recording lacks ${formatCount(sequence - last.next, 'record')} from ${formatTime(last.endNs)} on.`,
      );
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
}
