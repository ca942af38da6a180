import { expect, test } from 'vitest';
import { contentOf, textOf } from './content.ts';
import { summarize } from './thought.ts';

const span = (attributes, more = {}) => ({
  signal: 'span',
  name: 'call',
  startNs: 0,
  endNs: 5,
  attributes,
  ...more,
});

test.each([
  [
    'numbered attributes',
    span({
      'gen_ai.request.model': 'm',
      'gen_ai.usage.prompt_tokens': 9,
      'gen_ai.prompt.0.role': 'user',
      'gen_ai.prompt.0.content': '[1] Go?',
      'gen_ai.completion.0.content': 'Yes',
    }),
  ],
  [
    'events',
    span(
      { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'm', 'gen_ai.usage.input_tokens': 9 },
      {
        events: [
          { name: 'gen_ai.user.message', attributes: { content: '[1] Go?' } },
          { name: 'gen_ai.choice', attributes: { message: { content: 'Yes' } } },
        ],
      },
    ),
  ],
  [
    'OpenInference',
    span({
      'openinference.span.kind': 'LLM',
      'llm.model_name': 'm',
      'llm.token_count.prompt': 9,
      'llm.input_messages.0.message.content': '[1] Go?',
      'llm.output_messages.0.message.content': 'Yes',
    }),
  ],
])('reads a call in %s', (_, call) => {
  const { input, output } = contentOf(call);
  expect([textOf(input), textOf(output)]).toEqual(['[1] Go?', 'Yes']);
  expect(summarize(call)).toMatchObject({ kind: 'model', name: 'm', inputTokens: 9 });
});

test('a picture at an address is only named, and an agent’s turn repeats no tokens', () => {
  const messages = [{ role: 'user', parts: [{ type: 'uri', uri: 'https://host.example/a.png' }] }];
  const turn = span({
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.usage.input_tokens': 9,
    'gen_ai.input.messages': messages,
  });
  expect(contentOf(turn).input[0].parts).toEqual([{ type: 'text', text: 'https://host.example/a.png' }]);
  expect(summarize(turn)).toMatchObject({ kind: 'step', inputTokens: undefined });
});
