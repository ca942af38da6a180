// Previews a deletion, so that the user can be asked first.
import type { Deletion } from '#shared/api/recordings.ts';
import { peekSegment } from '../sources/file/segments.ts';
import { bytesOf } from './budget.ts';
import { clipOf, Markers } from './markers.ts';
import type { RecordingFolder } from './recording-folder.ts';

interface SegmentToDelete {
  folder: RecordingFolder;
  path: string;
  bytes: number;
  untilNs: number;
}

async function countMarkers(
  home: string,
  { folder, path }: SegmentToDelete,
  untilNs: number,
): Promise<number> {
  try {
    const { header, endNs } = peekSegment(path);
    const clip = clipOf(header, endNs, folder.path);
    const listed = await new Markers(home, header.id, clip).list();
    return listed.filter(({ timeNs }) => timeNs >= header.fromNs && timeNs < untilNs).length;
  } catch {
    return 0; // What cannot be opened shows no markers either.
  }
}

/** Each recording's segments are in order. */
export async function describeDeletion(home: string, segments: SegmentToDelete[]): Promise<Deletion> {
  const spans = new Map<RecordingFolder, { first: SegmentToDelete; untilNs: number }>();
  for (const segment of segments)
    spans.set(segment.folder, {
      first: spans.get(segment.folder)?.first ?? segment,
      untilNs: segment.untilNs,
    });
  const deletion = { bytes: bytesOf(segments), whole: 0, shortened: 0, markers: 0 };
  for (const { first, untilNs } of spans.values()) {
    deletion[untilNs === Infinity ? 'whole' : 'shortened'] += 1;
    deletion.markers += await countMarkers(home, first, untilNs);
  }
  return deletion;
}
