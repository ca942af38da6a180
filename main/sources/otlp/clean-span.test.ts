import { expect, test } from 'vitest';
import { LIMITS } from '#shared/base/limits.ts';
import { contentOf } from '#shared/reasoning/content.ts';
import { cleanSpan, redactText } from './clean-span.ts';

const SECRET = 'Zq81hunter2Lm4Xv9Tb7Wc3Yd5';
const cleaned = (attributes) => cleanSpan({ signal: 'span', name: 'chat', attributes });

test.each([
  `Authorization: Bearer ${SECRET}`,
  `{"api_key": "${SECRET}"}`,
  `"{\\"session_token\\":\\"${SECRET}\\"}"`,
  `OPENAI_API_KEY=${SECRET}`,
  `password: ${SECRET}`,
  `use sk-proj-${SECRET} for it`,
  `https://user:${SECRET}@host.example/`,
  `https://host.example/v1?key=${SECRET}&alt=json`,
  `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}\n-----END`,
])('redacts %s', (text) => {
  expect(redactText(text)).not.toContain(SECRET);
});

test.each([
  'Press the key: Enter',
  'max_token: 4096, input_tokens=12345',
  'The basic idea is a task-specific-long-name-for-it',
])('leaves “%s” alone', (text) => expect(redactText(text)).toBe(text));

test('redacts an attribute by its name, however deep, and keeps counts of tokens', () => {
  const { attributes } = cleaned({
    'http.request.header.authorization': [SECRET],
    config: { apiKey: SECRET },
    'gen_ai.usage.input_tokens': '120',
  });
  expect(JSON.stringify(attributes)).not.toContain(SECRET);
  expect(attributes['gen_ai.usage.input_tokens']).toBe('120');
});

test('a long conversation loses its oldest pictures, and keeps its newest and its answer', () => {
  const turn = (mark) => ({ role: 'user', parts: [{ type: 'blob', content: mark.repeat(400_000) }] });
  const span = cleaned({
    'gen_ai.input.messages': JSON.stringify([...'ABCD'].map(turn)),
    'gen_ai.output.messages': JSON.stringify([
      { role: 'assistant', parts: [{ type: 'text', content: 'Left.' }] },
    ]),
  });
  const { input, output } = contentOf(span);
  expect(input.map(({ parts }) => parts[0].base64[0])).toEqual(['[', '[', 'C', 'D']);
  expect(output[0].parts).toEqual([{ type: 'text', text: 'Left.' }]);
});

test('a span of many small values is held to the limit too', () => {
  const span = cleaned({ list: Array(400_000).fill(1234), 'gen_ai.usage.input_tokens': 7 });
  expect(JSON.stringify(span).length).toBeLessThan(LIMITS.spanBytes);
  expect(span.attributes).toEqual({ 'gen_ai.usage.input_tokens': 7 });
});
