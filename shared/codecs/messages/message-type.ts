// How a topic of another program's MCAP file is declared, in its channel's `schema`.
import type { MessageDefinition } from '@foxglove/message-definition';

export interface MessageType {
  /** As the file names it, such as `sensor_msgs/msg/Image`. Empty if it has no schema. */
  message_type: string;
  /** For CDR: the parsed type, and those that it uses. */
  definitions?: MessageDefinition[];
  /** For Protobuf: a `FileDescriptorSet`, in base64. */
  descriptors?: string;
  messages: number;
  /** Why the topic cannot be decoded, as a sentence. */
  fault?: string;
}

export const MESSAGE_ENCODINGS = ['cdr', 'protobuf', 'json'];

export const messageTypeOf = (schema: Record<string, unknown>) =>
  typeof schema.message_type === 'string' ? (schema as unknown as MessageType) : undefined;

export const faultOf = ({ schema }: { schema: Record<string, unknown> }) => messageTypeOf(schema)?.fault;

/** One spelling for each type: `sensor_msgs/Image` or `foxglove/RawImage`. */
export const plainTypeName = (name: string) =>
  name
    .replace(/\.|::/g, '/')
    .replace('/msg/', '/')
    .replace(/^foxglove_msgs\//, 'foxglove/');
