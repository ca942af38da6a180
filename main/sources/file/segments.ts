import { basename } from 'node:path';
import { messageOf } from '#shared/base/problem.ts';
import { DiskFile, type SourceFile } from '../../recording/disk-file.ts';
import { Epoch } from '../../recording/mcap-layout.ts';
import { McapScan, type FoundChunk } from '../../recording/mcap-scan.ts';
import type { RecordingHeader } from '../../recording/recording-header.ts';
import { fileBytes } from '../../recording/sink.ts';
import type { Unpacked } from './gzipped-recording.ts';

export const hasSoundTimes = ({ startNs, endNs }: FoundChunk) => startNs >= 0 && startNs <= endNs;

/** The content of a lone file that is not simply read from the disk. */
type Content = Unpacked & { file?: SourceFile };

function openSegment(path: string, unpacked?: Content) {
  const bytes = unpacked?.bytes ?? fileBytes(path);
  try {
    const file = unpacked?.file ?? new DiskFile(path);
    const size = unpacked?.size ?? file.bytes;
    const scan = new McapScan(bytes, size);
    return {
      name: basename(path),
      file,
      bytes,
      size,
      scan,
      epoch: new Epoch(scan.header.epochNs),
    };
  } catch (error) {
    bytes.close();
    throw error;
  }
}

/** A segment's header and the time of its last record, without reading any record. */
export function peekSegment(path: string): { header: RecordingHeader; endNs: number } {
  const { bytes, scan } = openSegment(path);
  try {
    let endNs = scan.header.fromNs;
    for (const chunk of scan.chunks()) if (hasSoundTimes(chunk)) endNs = Math.max(endNs, chunk.endNs);
    return { header: scan.header, endNs };
  } finally {
    bytes.close();
  }
}

export type Segment = ReturnType<typeof openSegment>;

/** The files of one recording, of which only the headers have been read. */
export interface Segments {
  paths: string[];
  opened: [Segment, ...Segment[]];
  /** Why each of the others could not be read, by the number of the one before it. */
  unread: { after: number; detail: string }[];
  /** Why not all of a gzipped recording could be unpacked. */
  damage: string | undefined;
}

/** `contents` stand in for files that are gzipped or remote. Throws if none can be read. */
export function openSegments(paths: string[], ...contents: (Content | undefined)[]): Segments {
  const [opened, unread, refusals]: [Segment[], Segments['unread'], unknown[]] = [[], [], []];
  for (const [at, path] of paths.entries()) {
    try {
      opened.push(openSegment(path, contents[at]));
    } catch (error) {
      refusals.push(error);
      unread.push({
        after: opened.length - 1,
        detail: `${basename(path)} could not be read: ${messageOf(error)}.`,
      });
    }
  }
  const [first, ...others] = opened;
  if (!first) throw refusals[0];
  return { paths, opened: [first, ...others], unread, damage: contents[0]?.damage };
}
