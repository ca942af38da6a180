import { expect, test } from 'vitest';
import { splitInlineFrame } from './inline-frames.ts';

const split = (params, method = 'obs.frame') =>
  splitInlineFrame(Buffer.from(`{"jsonrpc":"2.0","method":"${method}","params":{${params},"seq":1}}`));

test.each(['"payload_b64":"+/8="', '"payload_b64" : "\\u002b\\/8="'])(
  'takes the payload out of %s',
  (params) => {
    const { envelope, payload } = split(params);
    expect([JSON.parse(envelope).params, [...payload]]).toEqual([{ payload_b64: '', seq: 1 }, [0xfb, 0xff]]);
  },
);

test('splits nothing but the base64 payload of an observation', () => {
  expect(split('"payload_b64":"AAAA"', 'world.event')).toBeUndefined();
  expect(split('"payload_b64":"A!AA"')).toBeUndefined();
  expect(split('"x-a.b":{"payload_b64":"AAAA"},"payload_b64":"BBBB"')).toBeUndefined();
});
