// What was said in a span. All of it is the agent's own text.
import { isObject, parseJson, textAt, valueAt } from '../base/json.ts';
import type { Span } from '../data/span.ts';

export type Part =
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'tool_call' | 'tool_result'; name?: string; text: string }
  | { type: 'picture'; base64: string };

export interface Message {
  role: string;
  parts: Part[];
}

export interface Content {
  /** What a model or a tool was given, and what came of it. A log or a note has only the second. */
  input: Message[];
  output: Message[];
  error?: string;
  /** Those that are not among the messages. */
  attributes: Record<string, unknown>;
}

const DATA_URL = /^data:image\/[\w.+-]+;base64,/;
const CONTENT_KEYS =
  /^(gen_ai\.(input\.messages|output\.messages|system_instructions|tool\.call\.(arguments|result)|(prompt|completion)(\.\d+\..*)?)|llm\.(input|output)_messages\..*|(input|output)\.value)$/;
/** The events and log records that held a message each, before the conventions put them in attributes. */
const MESSAGE_EVENT = /^gen_ai\.(?:(system|user|assistant|tool)\.message|choice)$/;

/** Structured values often come as JSON in a string. */
export function unpacked(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    return parseJson(value);
  } catch {
    return value;
  }
}

const asText = (value: unknown) => (typeof value === 'string' ? value : JSON.stringify(value ?? null));
const listOf = (value: unknown): unknown[] =>
  value === undefined || value === null ? [] : [unpacked(value)].flat();

/** A picture at an address is named, and never fetched. */
function pictureAt(url: string): Part {
  return DATA_URL.test(url)
    ? { type: 'picture', base64: url.replace(DATA_URL, '') }
    : { type: 'text', text: url };
}

function partOf(part: unknown): Part {
  if (!isObject(part)) return { type: 'text', text: asText(part) };
  const { type, content } = part;
  const name = textAt(part, 'name') ?? textAt(part, 'function', 'name');
  const url = textAt(part, 'uri') ?? textAt(part, 'image_url', 'url');
  const medium = textAt(part, 'modality');
  const base64 =
    type === 'blob' && medium !== 'audio' ? textAt(part, 'content') : textAt(part, 'source', 'data');
  if (url !== undefined) return pictureAt(url);
  if (base64 !== undefined) return { type: 'picture', base64 };
  if (type === 'tool_call' || type === 'tool_use' || type === 'function')
    return {
      type: 'tool_call',
      name,
      text: asText(part.arguments ?? part.input ?? valueAt(part, ['function', 'arguments'])),
    };
  if (type === 'tool_call_response' || type === 'tool_result')
    return { type: 'tool_result', name, text: asText(part.response ?? part.result ?? content) };
  const isReasoning = type === 'reasoning' || type === 'thinking';
  return {
    type: isReasoning ? 'reasoning' : 'text',
    text: asText(content ?? part.text ?? part.thinking ?? part),
  };
}

function messageOf(message: unknown, role: string): Message {
  const { parts, content, tool_calls } = isObject(message)
    ? message
    : { parts: message, content: null, tool_calls: null };
  const said = parts ?? content;
  const isPlain = typeof said === 'string' && !listOf(said).every((part) => textAt(part, 'type'));
  const all = [...(isPlain ? [said] : listOf(said)), ...listOf(tool_calls)];
  return { role: textAt(message, 'role') ?? role, parts: (all.length > 0 ? all : [message]).map(partOf) };
}

/** From keys such as `gen_ai.prompt.0.role`. */
function numberedMessages(attributes: Span['attributes'], prefix: string, infix: string): unknown[] {
  const messages = [];
  for (
    let at = 0;
    `${prefix}.${at}.${infix}role` in attributes || `${prefix}.${at}.${infix}content` in attributes;
    at++
  ) {
    const [role, content = ''] = ['role', 'content'].map(
      (key) => attributes[`${prefix}.${at}.${infix}${key}`],
    );
    messages.push({ role, content });
  }
  return messages;
}

function messagesIn(attributes: Span['attributes'], side: 'input' | 'output'): Message[] {
  const [older, role, toolKey, toolPart] =
    side === 'input'
      ? (['prompt', 'user', 'arguments', 'tool_call'] as const)
      : (['completion', 'assistant', 'result', 'tool_result'] as const);
  const ofTool = attributes[`gen_ai.tool.call.${toolKey}`];
  if (ofTool !== undefined) return [{ role: 'tool', parts: [{ type: toolPart, text: asText(ofTool) }] }];
  const found = [
    listOf(attributes[`gen_ai.${side}.messages`]),
    numberedMessages(attributes, `gen_ai.${older}`, ''),
    numberedMessages(attributes, `llm.${side}_messages`, 'message.'),
    listOf(attributes[`gen_ai.${older}`] ?? attributes[`${side}.value`]),
  ].find((messages) => messages.length > 0);
  return found?.map((message) => messageOf(message, role)) ?? [];
}

export function contentOf({ signal, name, attributes, body, events = [], error }: Span): Content {
  const instructions = attributes['gen_ai.system_instructions'];
  const input = instructions === undefined ? [] : [messageOf({ parts: instructions }, 'system')];
  const output: Message[] = [];
  for (const holder of [
    { name, attributes, body },
    ...events.map((event) => ({ ...event, body: event.attributes })),
  ]) {
    const [isMessage, role] = MESSAGE_EVENT.exec(holder.name) ?? [];
    input.push(...messagesIn(holder.attributes, 'input'));
    output.push(...messagesIn(holder.attributes, 'output'));
    if (isMessage)
      (role ? input : output).push(
        messageOf(valueAt(holder.body, ['message']) ?? holder.body, role ?? 'assistant'),
      );
  }
  if (input.length + output.length === 0 && body !== undefined)
    output.push({ role: signal, parts: (signal === 'note' ? listOf(body) : [asText(body)]).map(partOf) });
  const others = Object.entries(attributes).filter(([key]) => !CONTENT_KEYS.test(key));
  return { input, output, error, attributes: Object.fromEntries(others) };
}

/** Messages as plain text, for a list, a table or a reader who gets no pictures. */
export function textOf(messages: Message[]): string {
  const lineOf = (part: Part) => {
    if (part.type === 'picture') return '[picture]';
    return part.type === 'tool_call' && part.name ? `${part.name}(${part.text})` : part.text;
  };
  return messages.flatMap(({ parts }) => parts.map(lineOf)).join('\n');
}
