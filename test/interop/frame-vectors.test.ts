import { expect, test } from 'vitest';
import { decodeFrame, END_OF_BURST, KEYFRAME, RESYNC } from '#shared/awp/frames.ts';
import { readSpec } from '../support/canonical-spec.ts';

const { vectors } = readSpec('frames.json');
const hex = (bytes) => Buffer.from(bytes).toString('hex');

test('the suite has vectors of both kinds', () => {
  expect(new Set(vectors.map((vector) => 'expect' in vector))).toEqual(new Set([true, false]));
});

test.for(vectors.filter((vector) => vector.expect))('decodes $name (AWP-DAT-008)', (vector) => {
  const { payload, vendor, ...header } = decodeFrame(Buffer.from(vector.hex, 'hex'));
  expect({
    ...header,
    keyframe: Boolean(header.flags & KEYFRAME),
    end_of_burst: Boolean(header.flags & END_OF_BURST),
    resync: Boolean(header.flags & RESYNC),
    payload_len: payload.length,
    payload_hex: hex(payload),
    vendor: vendor?.map(({ type, value }) => ({ type, value: [...value] })),
  }).toEqual({ resync: false, ...vector.expect });
});

test.for(vectors.filter((vector) => vector.expect_error))('refuses $name (AWP-DAT-008)', (vector) => {
  expect(() => decodeFrame(Buffer.from(vector.hex, 'hex'))).toThrow(
    expect.objectContaining({ fault: vector.expect_error }),
  );
});
