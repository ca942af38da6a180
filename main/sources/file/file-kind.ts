import { MCAP_MAGIC } from '@mcap/core';
import { unzipHead } from './gzipped-recording.ts';

const GZIP_MAGIC = [0x1f, 0x8b];
/** Room for a gzip header with a file's name, and for the tables of its first block. */
export const HEAD_BYTES = 1024;

/** It lists the files of a ROS 2 bag, and stands for that bag. */
export const BAG_METADATA = 'metadata.yaml';
export const MAX_METADATA_BYTES = 16 * 1024 * 1024;

const beginsWith = (head: Buffer, magic: readonly number[]) => magic.every((byte, at) => head[at] === byte);

/** By a file's first bytes. What is no recording is taken for a log. */
export function kindOf(head: Buffer): { isRecording: boolean; isGzipped: boolean } {
  const isGzipped = beginsWith(head, GZIP_MAGIC);
  const content = isGzipped ? unzipHead(head.subarray(0, HEAD_BYTES)) : head;
  return { isGzipped, isRecording: beginsWith(content, MCAP_MAGIC) };
}
