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
