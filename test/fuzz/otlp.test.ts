import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readRequest } from '#main/sources/otlp/read-request.ts';
import { isSpan } from '#shared/model/reasoning-log.ts';
import { contentOf, textOf } from '#shared/reasoning/content.ts';
import { summarize } from '#shared/reasoning/thought.ts';
import { jsonSpan } from '#test/support/thinking-agent.ts';
import { holds } from './holds.ts';
import { mutatedValue } from './mutations.ts';

const messages = [
  {
    role: 'user',
    parts: [
      { type: 'text', content: 'Go' },
      { type: 'tool_call', name: 'move', arguments: { x: 1 } },
    ],
  },
];

test('whatever OTLP is taken gives spans that can be recorded and shown', async () => {
  const bodies = mutatedValue(fc.constant(messages)).chain((changed) => {
    const span = jsonSpan(
      'chat',
      { 'gen_ai.operation.name': 'chat', 'gen_ai.input.messages': JSON.stringify(changed) ?? '' },
      { endMs: 1e12 },
    );
    return mutatedValue(fc.constant({ resourceSpans: [{ scopeSpans: [{ spans: [span] }] }] }));
  });
  let taken = 0;
  await holds(
    fc.property(bodies, (body) => {
      let all;
      try {
        all = readRequest('traces', 'json', Buffer.from(JSON.stringify(body) ?? ''), 2e12);
      } catch {
        return; // The receiver answers 400.
      }
      for (const { span: bare, startMs, endMs } of all) {
        const span = JSON.parse(JSON.stringify({ ...bare, startNs: startMs, endNs: endMs }));
        expect([isSpan(span), startMs <= endMs && endMs <= 2e12]).toEqual([true, true]);
        expect(summarize(span).name + textOf(contentOf(span).input)).toBeTypeOf('string');
        taken += 1;
      }
    }),
    500,
  );
  expect(taken).toBeGreaterThan(50);
});
