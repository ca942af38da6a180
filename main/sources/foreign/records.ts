import { MCAP_MAGIC, McapStreamReader, type TypedMcapRecord } from '@mcap/core';
import { MIB } from '#shared/base/limits.ts';
import type { SourceFile } from '../../recording/disk-file.ts';
import { RECORD_PREFIX_BYTES, recordEnd, viewOf } from '../../recording/mcap-layout.ts';
import type { Bytes } from '../../recording/sink.ts';

export interface McapFile {
  name: string;
  file: SourceFile;
  bytes: Bytes;
  size: number;
  /** For one on a server: copies it to where it is quick to walk through. */
  local?: () => Promise<McapFile>;
}

/** Throws on a malformed record. */
export function* parseRecords(bytes: Uint8Array): Generator<TypedMcapRecord> {
  const reader = new McapStreamReader({ noMagicPrefix: true });
  reader.append(bytes);
  for (let record; (record = reader.nextRecord());) yield record;
}

/** A small record. Nothing if it is not whole, or malformed. */
export function recordAt(
  { bytes, size }: McapFile,
  at: number,
  mostBytes = 16 * MIB,
): TypedMcapRecord | undefined {
  const length =
    at + RECORD_PREFIX_BYTES <= size ? recordEnd(viewOf(bytes.read(at, RECORD_PREFIX_BYTES)), 0) : Infinity;
  const record = length <= Math.min(size - at, mostBytes) ? bytes.read(at, length) : undefined;
  try {
    return record && [...parseRecords(record)][0];
  } catch {
    return undefined;
  }
}

export function headerOf(file: McapFile) {
  const record = recordAt(file, MCAP_MAGIC.length);
  return record?.type === 'Header' ? record : undefined;
}
