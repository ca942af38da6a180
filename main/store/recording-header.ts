// What a recording says of itself, in its MCAP metadata.
import type { Marker } from '#shared/api/recordings.ts';
import { ProblemError } from '#shared/problem.ts';
import { PRODUCT } from '#shared/product.ts';
import { readMarkerList } from '../library/markers.ts';

const FORMAT_VERSION = 1;

export interface RecordingHeader {
  /** Shared by a recording's segments and clips. Markers are filed under it. */
  id: string;
  /** The wall time of time 0, or 0 if that is not known. */
  epochNs: bigint;
  /** Records before this time are only context for those after it. */
  fromNs: number;
  markers?: Marker[];
}

export const toMetadata = ({ id, epochNs, fromNs, markers = [] }: RecordingHeader) => ({
  name: PRODUCT.name,
  metadata: new Map([
    ['format_version', String(FORMAT_VERSION)],
    ['epoch_ns', String(epochNs)],
    ['recording_id', id],
    ['from_ns', String(fromNs)],
    ...(markers.length > 0 ? [['markers', JSON.stringify(markers)] as const] : []),
  ]),
});

export function fromMetadata(metadata: Map<string, string>): RecordingHeader {
  const {
    format_version = '',
    epoch_ns = '',
    from_ns = '0',
    recording_id,
    markers,
  } = Object.fromEntries(metadata);
  if (Number(format_version) > FORMAT_VERSION) {
    throw new ProblemError({
      kind: 'invalid-input',
      title: 'This recording is from a newer AWP Studio',
      detail: `It has format version ${Number(format_version)}; this studio reads up to ${FORMAT_VERSION}.`,
      advice: 'Update the studio to open it.',
    });
  }
  if (![format_version, epoch_ns, from_ns].every((number) => /^\d{1,20}$/.test(number)))
    throw new ProblemError({ kind: 'invalid-input', title: 'This recording’s header is damaged' });
  return {
    id: recording_id ?? epoch_ns,
    epochNs: BigInt(epoch_ns),
    fromNs: Number(from_ns),
    markers: markers === undefined ? undefined : readMarkerList(markers),
  };
}
