import { expect, test } from 'vitest';
import { AnswerReader } from './protocol.ts';

const answer = (kind, text, data) =>
  Buffer.concat([
    Buffer.from(Uint32Array.of(kind, text.length, data.length).buffer),
    Buffer.from(text + data),
  ]);

test.for([1, 5, 13, 100])('answers are whole when they come %i bytes at a time', (size) => {
  const bytes = Buffer.concat([answer(1, '{}', 'numbers'), answer(3, 'null', ''), answer(2, '', 'pixels')]);
  const [reader, read] = [new AnswerReader(), []];
  for (let at = 0; at < bytes.length; at += size) {
    reader.push(bytes.subarray(at, at + size));
    for (let next; (next = reader.next());) read.push(`${next.kind} ${next.text} ${next.data}`);
  }
  expect(read).toEqual(['state {} numbers', 'done null ', 'picture  pixels']);
});
