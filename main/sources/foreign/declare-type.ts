// Turns a topic's schema into what its codecs need.
import type { MessageDefinition } from '@foxglove/message-definition';
import { parseRos2idl } from '@foxglove/ros2idl-parser';
import { parse } from '@foxglove/rosmsg';
import { LIMITS, MIB } from '#shared/base/limits.ts';
import { messageOf } from '#shared/base/problem.ts';
import { RecentMap } from '#shared/base/recent-map.ts';
import { messageReader } from '#shared/codecs/message-reader.ts';
import { plainTypeName, type MessageType } from '#shared/codecs/messages/message-type.ts';
import type { ForeignTopic } from '../../recording/foreign-contents.ts';

type Schema = NonNullable<ForeignTopic['schema']>;

const QUOTED_CHARACTERS = 160;

const STAMP_TYPES = ['builtin_interfaces/msg/Time', 'builtin_interfaces/msg/Duration'];

/** The parser renames a stamp's `nanosec`, which would give a topic other paths than it has in `ros2msg`. */
function parseIdl(text: string): MessageDefinition[] {
  const types = parseRos2idl(text);
  for (const { name = '', definitions } of types)
    for (const field of definitions)
      if (STAMP_TYPES.includes(name) && field.name === 'nsec') field.name = 'nanosec';
  return types;
}

const NEXT_TYPE = `\n${'='.repeat(80)}\nMSG: `;

/** A bag has only the `.srv` of a service. ROS 2 generates the type of its events from that, as is done here. */
function withServiceEvent(name: string, text: string): string {
  const [, scope] = /^(\w+)\/srv\/\w+_Event$/.exec(name) ?? [];
  const divider = /^---\s*$/m;
  if (scope === undefined || !divider.test(text)) return text;
  return [
    'Event_Info info\nEvent_Request[<=1] request\nEvent_Response[<=1] response',
    `${scope}/Event_Info\nuint8 event_type\nbuiltin_interfaces/Time stamp\nchar[16] client_gid\nint64 sequence_number`,
    `${scope}/Event_Request\n${text.replace(divider, `${NEXT_TYPE}${scope}/Event_Response\n`)}`,
  ].join(NEXT_TYPE);
}

const PARSERS = new Map<string, (text: string) => MessageDefinition[]>([
  ['ros2msg', (text) => parse(text, { ros2: true })],
  ['ros2idl', parseIdl],
]);

/** Many topics have one type, and parsing it takes milliseconds. */
const parsed = new RecentMap<string, MessageDefinition[]>(256);

/** The parsers go on to list all that they would have taken. */
export const firstLineOf = (error: unknown) =>
  `${(messageOf(error).split('\n')[0] ?? '').slice(0, QUOTED_CHARACTERS).replace(/[.:\s]+$/, '')}.`;

/** Values of constants and defaults are of no use to a reader, and may be integers that JSON cannot hold. */
const withoutValues = ({ name, definitions }: MessageDefinition): MessageDefinition => ({
  name,
  definitions: definitions.map(({ value, valueText, defaultValue, ...field }) => field),
});

/** IDL may define its types in any order, and the reader takes the first for the message's. */
function withRootFirst(types: MessageDefinition[], rootName: string): MessageDefinition[] {
  const root = types.find(({ name = '' }) => plainTypeName(name) === plainTypeName(rootName));
  if (!root) throw new Error(`it does not define “${rootName.slice(0, QUOTED_CHARACTERS)}”`);
  return [root, ...types.filter((type) => type !== root)];
}

function definitionsOf({ name, encoding, data }: Schema): MessageDefinition[] {
  const [text, parser] = [withServiceEvent(name, new TextDecoder().decode(data)), PARSERS.get(encoding)];
  if (!parser) throw new Error(`it is written as “${encoding}”, and not as ros2msg or ros2idl`);
  const definitions = parsed.get(text) ?? parser(text).map(withoutValues);
  parsed.set(text, definitions);
  return encoding === 'ros2idl' ? withRootFirst(definitions, name) : definitions;
}

export function declareType({
  channel: { messageEncoding: encoding },
  schema,
  shares,
}: ForeignTopic): MessageType {
  const named = {
    message_type: schema?.name ?? '',
    messages: shares.reduce((sum, { count }) => sum + count, 0),
  };
  if (encoding === 'json') return named;
  if (encoding === 'ros1')
    return {
      ...named,
      fault: 'It is encoded for ROS 1. Convert the bag with `rosbags-convert --dst-storage mcap`.',
    };
  if (encoding !== 'cdr' && encoding !== 'protobuf')
    return {
      ...named,
      fault: `It is encoded as “${encoding.slice(0, 40)}”, and the studio reads CDR, Protobuf and JSON.`,
    };
  // A ROS 2 type with no fields has an empty definition.
  if (!schema || (schema.data.length === 0 && !schema.name.endsWith('Empty')))
    return { ...named, fault: 'The file does not define its message type.' };
  if (schema.data.length > LIMITS.messageSchemaBytes)
    return { ...named, fault: `Its schema is past the limit of ${LIMITS.messageSchemaBytes / MIB} MiB.` };
  try {
    const type =
      encoding === 'cdr'
        ? { ...named, definitions: definitionsOf(schema) }
        : { ...named, descriptors: Buffer.from(schema.data).toString('base64') };
    messageReader({ encoding, schema: type });
    return type;
  } catch (error) {
    return { ...named, fault: `Its schema cannot be read: ${firstLineOf(error)}` };
  }
}
