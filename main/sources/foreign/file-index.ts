// What one MCAP file holds and where, before its times have an epoch.
import type { Channel, Schema, TypedMcapRecord } from '@mcap/core';

export interface IndexedChunk {
  at: number;
  length: number;
  isLoose: boolean;
  startTime: bigint;
  endTime: bigint;
  shares: { channelId: number; count: number; indexAt: number }[];
}

export interface FileIndex {
  schemas: Map<number, Schema>;
  channels: Map<number, Channel>;
  chunks: IndexedChunk[];
  /** Where each metadata record is, by its name. */
  metadata: Map<string, { at: number; length: number }>;
  /** What could not be read, a sentence each. */
  damage: string[];
  /** Set if the file ends early. */
  cutAt?: number;
}

export const emptyIndex = (): FileIndex => ({
  schemas: new Map(),
  channels: new Map(),
  chunks: [],
  metadata: new Map(),
  damage: [],
});

export function define(index: FileIndex, record: TypedMcapRecord | undefined): void {
  if (record?.type === 'Schema') index.schemas.set(record.id, record);
  if (record?.type === 'Channel') index.channels.set(record.id, record);
}

export function isDefined({ channels, schemas }: FileIndex, channelId: number): boolean {
  const schemaId = channels.get(channelId)?.schemaId;
  return schemaId !== undefined && (schemaId === 0 || schemas.has(schemaId));
}
