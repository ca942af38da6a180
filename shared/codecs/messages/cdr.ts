import type { MessageDefinition } from '@foxglove/message-definition';
import { MessageReader } from '@foxglove/rosmsg2-serialization';

const TOO_SHORT = 'The message is shorter than its schema says.';
const COMPRESSED =
  'ROS 2 compressed each message. Unpack the bag with `rosbags-convert --src BAG --dst FOLDER --dst-storage mcap`.';
const ZSTD_MAGIC = [0x28, 0xb5, 0x2f, 0xfd];

export function cdrReader(definitions: MessageDefinition[]): (payload: Uint8Array) => unknown {
  // Every other field takes a byte, which bounds the work of a list by the length of its message.
  if (definitions.some((type) => type.definitions.some(({ arrayLength }) => arrayLength === 0)))
    throw new Error('Its schema has an array of length 0.');
  const reader = new MessageReader(definitions);
  return (payload) => {
    if (ZSTD_MAGIC.every((byte, at) => payload[at] === byte)) throw new Error(COMPRESSED);
    let message: unknown;
    try {
      message = reader.readMessage(payload);
    } catch (error) {
      throw error instanceof RangeError ? new Error(TOO_SHORT, { cause: error }) : error;
    }
    // The library's arrays and strings run on into whatever lies behind the payload.
    if (reader.lastReadByteLength() > payload.length) throw new Error(TOO_SHORT);
    return message;
  };
}
