// What a deletion would take, so that it can be said first.
import type { Deletion } from '#shared/api/recordings.ts';
import { readHeader } from '../sources/file/recording-file.ts';
import { bytesOf } from './budget.ts';
import { clipOf, Markers } from './markers.ts';
import type { Shelf } from './shelf.ts';

interface DoomedSegment {
  shelf: Shelf;
  path: string;
  bytes: number;
  untilNs: number;
}

async function countMarkers(home: string, { shelf, path }: DoomedSegment, untilNs: number): Promise<number> {
  try {
    const header = readHeader(path);
    const clip = clipOf(header, shelf.summary?.toNs ?? Infinity, shelf.folder);
    const listed = await new Markers(home, header.id, clip).list();
    return listed.filter(({ timeNs }) => timeNs >= header.fromNs && timeNs < untilNs).length;
  } catch {
    return 0; // What cannot be opened shows no markers either.
  }
}

/** Each recording's segments are in order. */
export async function describeDeletion(home: string, segments: DoomedSegment[]): Promise<Deletion> {
  const spans = new Map<Shelf, { first: DoomedSegment; untilNs: number }>();
  for (const segment of segments)
    spans.set(segment.shelf, { first: spans.get(segment.shelf)?.first ?? segment, untilNs: segment.untilNs });
  const deletion = { bytes: bytesOf(segments), whole: 0, shortened: 0, markers: 0 };
  for (const { first, untilNs } of spans.values()) {
    deletion[untilNs === Infinity ? 'whole' : 'shortened'] += 1;
    deletion.markers += await countMarkers(home, first, untilNs);
  }
  return deletion;
}
