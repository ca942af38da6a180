// What a recording says of itself, in its MCAP metadata.
import { crc32 } from 'node:zlib';
import Type, { type Static, type TSchema } from 'typebox';
import { violations } from '#shared/awp/validation.ts';
import { parseJson } from '#shared/base/json.ts';
import type { ChainStatus } from '#shared/data/file-status.ts';
import { Marker } from '#shared/data/marker.ts';
import type { Gap } from '#shared/model/losses.ts';
import { ProblemError } from '#shared/base/problem.ts';
import { PRODUCT } from '#shared/base/product.ts';

const FORMAT_VERSION = 2;

const Time = Type.Number();
const Gaps = Type.Array(
  Type.Object({
    fromNs: Time,
    toNs: Time,
    detail: Type.Optional(Type.String()),
    isCut: Type.Optional(Type.Boolean()),
  }),
);
const UNEXPLAINED_GAP = { detail: 'Records of the original are missing.', isCut: false };
const Chain = Type.Object({
  status: Type.Enum(['intact', 'broken', 'absent']),
  line: Type.Optional(Type.Integer()),
});

export interface RecordingHeader {
  /** Shared by a recording's segments and clips. Markers are filed under it. */
  id: string;
  /** The wall time of time 0, or 0 if that is not known. */
  epochNs: bigint;
  /** Records before this time are only context for those after it. */
  fromNs: number;
  markers?: Marker[];
  /** In a clip that ends before its source did: where. */
  toNs?: number;
  /** In a clip of a log: what that log's chain was. */
  originalChain?: ChainStatus;
  /** In a clip of a damaged recording: where records may be missing. */
  gaps?: Gap[];
}

const jsonEntry = (key: string, value: unknown) =>
  value === undefined || (Array.isArray(value) && value.length === 0)
    ? []
    : [[key, JSON.stringify(value)] as const];

/** Nothing if it cannot be read, since the records stand without it. */
function readJson<Schema extends TSchema>(schema: Schema, text: string | undefined) {
  try {
    const value = parseJson(text ?? '');
    return violations(schema, value).length === 0 ? (value as Static<Schema>) : undefined;
  } catch {
    return undefined;
  }
}

const CHECKSUM = 'crc32';

/** MCAP gives a metadata record no checksum, and a changed digit here would move or hide every record. */
const checksumOf = (entries: (readonly [string, string])[]) =>
  String(crc32(JSON.stringify(entries.filter(([key]) => key !== CHECKSUM))));

export function toMetadata({ id, epochNs, fromNs, markers, toNs, originalChain, gaps }: RecordingHeader) {
  const entries: (readonly [string, string])[] = [
    ['format_version', String(FORMAT_VERSION)],
    ['epoch_ns', String(epochNs)],
    ['recording_id', id],
    ['from_ns', String(fromNs)],
    ...jsonEntry('markers', markers),
    ...jsonEntry('to_ns', toNs),
    ...jsonEntry('original_chain', originalChain),
    ...jsonEntry('gaps', gaps),
  ];
  return { name: PRODUCT.name, metadata: new Map([...entries, [CHECKSUM, checksumOf(entries)]]) };
}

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
  const isNumeric = [format_version, epoch_ns, from_ns].every((number) => /^\d{1,20}$/.test(number));
  if (!isNumeric || (metadata.has(CHECKSUM) && metadata.get(CHECKSUM) !== checksumOf([...metadata])))
    throw new ProblemError({ kind: 'invalid-input', title: 'This recording’s header is damaged' });
  return {
    id: recording_id ?? epoch_ns,
    epochNs: BigInt(epoch_ns),
    fromNs: Number(from_ns),
    markers: markers === undefined ? undefined : (readJson(Type.Array(Marker), markers) ?? []),
    toNs: readJson(Time, metadata.get('to_ns')),
    originalChain: readJson(Chain, metadata.get('original_chain')),
    gaps: readJson(Gaps, metadata.get('gaps'))?.map((gap) => ({ ...UNEXPLAINED_GAP, ...gap })),
  };
}
