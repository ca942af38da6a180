import type { Channel, Schema } from '@mcap/core';
import type { ChunkShare } from './foreign-chunks.ts';

/** A topic of another program's files, which may be several of their MCAP channels. */
export interface ForeignTopic {
  /** The id of its channel. */
  name: string;
  channel: Pick<Channel, 'topic' | 'messageEncoding' | 'metadata'>;
  schema: Pick<Schema, 'name' | 'encoding' | 'data'> | undefined;
  shares: ChunkShare[];
}

/** What is known of those files without reading a message. It can cross to another thread. */
export interface ForeignContents {
  profile: string;
  topics: ForeignTopic[];
  /** In a clip: the records of the robots that it carries, by their event. */
  robots?: Record<string, unknown>;
}

/** The metadata record in which a clip of such a file has a recording's header. */
export const CLIP_METADATA = 'awp-studio.clip';
export const ROBOTS_METADATA = 'awp-studio.robots';
