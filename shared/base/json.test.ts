import { expect, test } from 'vitest';
import { parseJson } from './json.ts';
import { LimitError, LIMITS } from './limits.ts';

const nested = (levels) => '['.repeat(levels) + ']'.repeat(levels);
const PADDING = ' '.repeat(LIMITS.messageValues);

test.each(['', PADDING])('takes 128 levels and no more, in a short text or a long one (%#)', (padding) => {
  expect(parseJson(padding + nested(128))).toHaveLength(1);
  expect(() => parseJson(padding + nested(129))).toThrow('nested more than 128 levels deep');
});

test('takes as many values as the limit, and no more', () => {
  const list = (length) => JSON.stringify(Array(length).fill(0));
  expect(parseJson(list(LIMITS.messageValues))).toHaveLength(LIMITS.messageValues);
  expect(() => parseJson(list(LIMITS.messageValues + 1))).toThrow(LimitError);
});

test('counts nothing inside a string, and finds its end after a backslash', () => {
  const text = `"${'[,'.repeat(LIMITS.messageValues)}\\\\`;
  expect(parseJson(JSON.stringify([text]))).toEqual([text]);
  expect(() => parseJson(`[${JSON.stringify(text)},${nested(128)}]`)).toThrow(LimitError);
  expect(() => parseJson(`["${PADDING}`)).toThrow(SyntaxError);
});
