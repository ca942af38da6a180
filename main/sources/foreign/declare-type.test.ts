import { expect, it } from 'vitest';
import { messageReader } from '#shared/codecs/message-reader.ts';
import { declareType } from './declare-type.ts';

const part = (scope, name, fields) =>
  `${'='.repeat(80)}\nIDL: ${scope}/msg/${name}\nmodule ${scope} { module msg { struct ${name} { ${fields} }; }; };\n`;
const TIME = part('builtin_interfaces', 'Time', 'int32 sec; uint32 nanosec;');
const COUNT = part('acme', 'Count', 'builtin_interfaces::msg::Time stamp; int32 nsec;');

const declareCount = (text) =>
  declareType({
    channel: { messageEncoding: 'cdr' },
    schema: { name: 'acme/msg/Count', encoding: 'ros2idl', data: Buffer.from(text) },
    shares: [],
  });

it.each([
  ['first', COUNT + TIME],
  ['last', TIME + COUNT],
])('reads IDL that defines the message’s type %s, under the names that it gives', (_, text) => {
  const read = messageReader({ encoding: 'cdr', schema: declareCount(text) });
  const payload = Uint8Array.of(0, 1, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0, 7, 0, 0, 0);
  expect(read(payload)).toEqual({ stamp: { sec: 5, nanosec: 6 }, nsec: 7 });
});

it('does not take another type for one that the IDL lacks', () => {
  expect(declareCount(TIME).fault).toBe('Its schema cannot be read: it does not define “acme/msg/Count”.');
});

const readerOf = (name, text) =>
  messageReader({
    encoding: 'cdr',
    schema: declareType({
      channel: { messageEncoding: 'cdr' },
      schema: { name, encoding: 'ros2msg', data: Buffer.from(text) },
      shares: [],
    }),
  });

it.each([
  ['int64 a\nint64 b\n---\nint64 sum\n', { sum: 4n }],
  [`---\nSum total\n${'='.repeat(80)}\nMSG: acme/Sum\nint64 sum\n`, { total: { sum: 4n } }],
])('reads a service’s event by the definition %j', (text, response) => {
  const info = '0200000057222e652a2c7e25010feb7d3836ae8a0000000000001304000000000100000000000000';
  const payload = Buffer.from(`00010000${info}00000000010000000400000000000000`, 'hex');
  expect(readerOf('acme/srv/Add_Event', text)(payload)).toMatchObject({
    info: { event_type: 2, stamp: { sec: 1697522263, nanosec: 629025834 }, sequence_number: 1n },
    request: [],
    response: [response],
  });
});

it('says how to unpack a message that ROS 2 compressed', () => {
  const read = readerOf('std_msgs/msg/Int32', 'int32 data');
  expect(() => read(Buffer.from('28b52ffd20084100000001000007000000', 'hex'))).toThrow('rosbags-convert');
});
