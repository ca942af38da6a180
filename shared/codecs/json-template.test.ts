import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readNumber } from './json-numbers.ts';
import { transientJsonDecoder } from './json-template.ts';
import { tryDecodeJson } from './json.ts';

const RUNS = { seed: 21, numRuns: 2000 };

function read(text) {
  const out = new Float64Array(1);
  return readNumber(Buffer.from(text), 0, out, 0) === text.length ? out[0] : undefined;
}

it('reads each number as JSON.parse does, also halfway between two doubles', () => {
  const hard = [
    '-0',
    '9007199254740993',
    '9007199254740995',
    '4503599627370497.5',
    '4503599627370496.5',
    '999999999999999999',
  ];
  for (const text of [...hard, '1e400', '5e-324', '1.0E+2', `0.${'0'.repeat(30)}1`, '1'.repeat(40)])
    expect(read(text), text).toBe(JSON.parse(text));
  const decimal = fc.tuple(fc.bigInt(-(10n ** 19n), 10n ** 19n), fc.nat(24)).map(([digits, places]) =>
    `${digits < 0n ? '-' : ''}${String(digits)
      .replace('-', '')
      .padStart(places + 1, '0')}`.replace(new RegExp(`(\\d{${places}})$`), places > 0 ? '.$1' : ''),
  );
  const printed = fc.nat().map((count) => String(Math.sin(count) * 10 ** ((count % 13) - 5)));
  fc.assert(
    fc.property(fc.oneof(decimal, printed), (text) => Object.is(read(text), JSON.parse(text))),
    RUNS,
  );
});

it('reads no number that JSON forbids', () => {
  for (const text of ['01', '1.', '.5', '-', '+1', '1e', '1e+', '1.2.3', '1.e3', 'NaN'])
    expect(read(text), text).toBeUndefined();
});

it('gives each payload’s own value, whatever the one before it was', () => {
  const payloads = [
    ...[
      '{"a":[1,2.5],"é 7\\"":{"b":-3}}',
      '{"a":[4,5e1],"é 7\\"":{"b":0.1}}',
      '{"a":[4,5e1],"é 8\\"":{"b":0.1}}',
    ],
    ...[
      '{"a":[4,null]}',
      '{"a":[4,01]}',
      '{"a":[4,2]}',
      '{"a":[4,2]}x',
      '{"a":[4,2',
      '{"a":[4,2,3]}',
      '7',
      '8',
      '',
    ],
    ...[
      '{"a":1,"a":2,"__proto__":3}',
      '{"a":4,"a":5,"__proto__":6}',
      '\ufeff[1]',
      '[true,1]',
      '[true,2]',
      '[false,2]',
    ],
  ].map((text) => Buffer.from(text));
  const sequences = fc.array(fc.constantFrom(...payloads), { minLength: 4, maxLength: 8 });
  const isRight = (all) => {
    const decode = transientJsonDecoder();
    return all.every((payload) => JSON.stringify(decode(payload)) === JSON.stringify(tryDecodeJson(payload)));
  };
  fc.assert(fc.property(sequences, isRight), RUNS);
  const decode = transientJsonDecoder();
  const [, second, third] = ['[1]', '[2]', '[3]'].map((text) => decode(Buffer.from(text)));
  expect(third, 'a payload that fits is not parsed').toBe(second);
});
