// Reads a span by OpenTelemetry's GenAI conventions, their older names, and those of OpenInference.
import Type, { type Static } from 'typebox';
import { formatCount, formatDuration, truncate } from '../base/format.ts';
import { inFigures } from '../base/limits.ts';
import type { Span } from '../data/span.ts';

const { Optional } = Type;
const MOST_NAME_CHARACTERS = 120;

/** A `step` is any other span, such as an agent's whole turn. */
export const THOUGHT_KINDS = ['model', 'tool', 'note', 'log', 'step'] as const;
type ThoughtKind = (typeof THOUGHT_KINDS)[number];

export const KIND_NAMES = { model: 'Model call', tool: 'Tool call', note: 'Note', log: 'Log', step: 'Step' };

/** What is known of a span without its content. */
export const Summary = Type.Object({
  kind: Type.Enum(THOUGHT_KINDS),
  name: Type.String(),
  startNs: Type.Number(),
  endNs: Type.Number(),
  model: Optional(Type.String()),
  inputTokens: Optional(Type.Number()),
  outputTokens: Optional(Type.Number()),
  hasFailed: Optional(Type.Boolean()),
  /** It may be another agent's, so it belongs to no action and counts in no total. */
  isUnattributed: Optional(Type.Boolean()),
});
export type Summary = Static<typeof Summary>;

export interface Thought extends Summary {
  /** When its record arrived, which identifies it. */
  recordNs: number;
}

export interface ListedThought extends Thought {
  /** The start of what came of it. */
  preview: string;
  /** Set if only its time says that it belongs to the action. */
  isInferred?: boolean;
}

export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  modelNs: number;
}

const MODEL_OPERATIONS = ['chat', 'text_completion', 'generate_content', 'embeddings'];

const ATTRIBUTES = {
  model: ['gen_ai.response.model', 'gen_ai.request.model', 'llm.model_name'],
  tool: ['gen_ai.tool.name', 'tool.name'],
  inputTokens: ['gen_ai.usage.input_tokens', 'gen_ai.usage.prompt_tokens', 'llm.token_count.prompt'],
  outputTokens: [
    'gen_ai.usage.output_tokens',
    'gen_ai.usage.completion_tokens',
    'llm.token_count.completion',
  ],
};

const attributeOf = ({ attributes }: Span, name: keyof typeof ATTRIBUTES): unknown =>
  ATTRIBUTES[name].map((key) => attributes[key]).find((value) => value !== undefined);

function kindOf(span: Span): ThoughtKind {
  if (span.signal !== 'span') return span.signal;
  const operation = span.attributes['gen_ai.operation.name'] ?? span.attributes['openinference.span.kind'];
  if (operation === undefined) return attributeOf(span, 'model') === undefined ? 'step' : 'model';
  if (operation === 'execute_tool' || operation === 'TOOL') return 'tool';
  return operation === 'LLM' || MODEL_OPERATIONS.some((each) => each === operation) ? 'model' : 'step';
}

export function summarize(span: Span): Summary {
  const { startNs, endNs, error } = span;
  const kind = kindOf(span);
  const text = (value: unknown) =>
    typeof value === 'string' ? truncate(value, MOST_NAME_CHARACTERS) : undefined;
  // An agent's span repeats the tokens of the calls within it.
  const count = (value: unknown) =>
    kind === 'model' && Number(value) >= 0 && Number.isFinite(Number(value)) ? Number(value) : undefined;
  const model = kind === 'model' ? text(attributeOf(span, 'model')) : undefined;
  return {
    kind,
    name: model ?? (kind === 'tool' ? text(attributeOf(span, 'tool')) : undefined) ?? text(span.name) ?? '',
    startNs,
    endNs: Math.max(startNs, endNs),
    model,
    inputTokens: count(attributeOf(span, 'inputTokens')),
    outputTokens: count(attributeOf(span, 'outputTokens')),
    hasFailed: error === undefined ? undefined : true,
  };
}

export function usageOf(thoughts: Iterable<Summary>): Usage {
  const usage = { calls: 0, inputTokens: 0, outputTokens: 0, modelNs: 0 };
  for (const { kind, isUnattributed, inputTokens = 0, outputTokens = 0, startNs, endNs } of thoughts) {
    if (kind !== 'model' || isUnattributed) continue;
    usage.calls += 1;
    usage.inputTokens += inputTokens;
    usage.outputTokens += outputTokens;
    usage.modelNs += endNs - startNs;
  }
  return usage;
}

export const describeUsage = ({ calls, inputTokens, outputTokens, modelNs }: Usage): string =>
  `${formatCount(calls, 'model call')} in ${formatDuration(modelNs)}, with ${inFigures(inputTokens)} tokens in and ${inFigures(outputTokens)} out`;
