// Decodes a message of another program's file by the schema that the file gives.
import { RecentMap } from '../base/recent-map.ts';
import type { Topic } from './codec.ts';
import { decodeJson } from './json.ts';
import { cdrReader } from './messages/cdr.ts';
import { MESSAGE_ENCODINGS, messageTypeOf } from './messages/message-type.ts';
import { protobufReader } from './messages/protobuf.ts';

type Reader = (payload: Uint8Array) => unknown;

/** Each view of a channel has a copy of it, and compiling descriptors takes milliseconds. */
const compiled = new RecentMap<string, Reader>(256);

export function isReadable({ encoding, schema }: Topic): boolean {
  const type = messageTypeOf(schema);
  return type !== undefined && type.fault === undefined && MESSAGE_ENCODINGS.includes(encoding);
}

/** Throws a sentence if the schema cannot be used. The reader gives the schema's own field names. */
export function messageReader({ encoding, schema }: Pick<Topic, 'encoding' | 'schema'>): Reader {
  const { message_type = '', definitions = [], descriptors = '' } = messageTypeOf(schema) ?? {};
  if (encoding === 'json') return (payload) => decodeJson(payload);
  if (encoding === 'cdr') return cdrReader(definitions);
  const key = `${message_type} ${descriptors}`;
  const reader = compiled.get(key) ?? protobufReader(message_type, descriptors);
  compiled.set(key, reader);
  return reader;
}
