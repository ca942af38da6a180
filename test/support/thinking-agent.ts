import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import jpeg from 'jpeg-js';
import { peer } from './environment.ts';
import { runToEnd, scratchFolder, startStudio } from './processes.ts';

export const SEEN = jpeg.encode({
  width: 64,
  height: 48,
  data: Buffer.alloc(64 * 48 * 4, Buffer.of(40, 120, 200, 255)),
}).data;

export function runThinkingAgent(tapUrl, otlpUrl) {
  const picture = join(scratchFolder(), 'seen.jpg');
  writeFileSync(picture, SEEN);
  return runToEnd(peer('python'), [join(import.meta.dirname, 'thinking_agent.py'), tapUrl, picture], {
    OTEL_EXPORTER_OTLP_ENDPOINT: otlpUrl,
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'SPAN_ONLY',
  });
}

let spans = 0;

/** A span in OTLP's JSON. Its attributes are texts or whole numbers. */
export function jsonSpan(
  name,
  attributes = {},
  { endMs = Date.now(), tookMs = 20, trace = 1, ...more } = {},
) {
  const valueOf = (value) =>
    typeof value === 'number' ? { intValue: String(value) } : { stringValue: value };
  return {
    traceId: trace.toString(16).padStart(32, '0'),
    spanId: (++spans).toString(16).padStart(16, '0'),
    name,
    startTimeUnixNano: `${endMs - tookMs}000000`,
    endTimeUnixNano: `${endMs}000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({ key, value: valueOf(value) })),
    ...more,
  };
}

export const postSpans = (otlpUrl, list, headers = {}) =>
  fetch(`${otlpUrl}/v1/traces`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...headers },
    body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans: list }] }] }),
  });

/** The `tap` command with a receiver. */
export async function startTapWithOtlp(worldUrl) {
  const file = join(scratchFolder(), 'tap.mcap');
  const tap = await startStudio(['tap', worldUrl, '--port', '0', '--otlp-port', '0', '--out', file]);
  while (tap.output.stdout.split('\n').length < 3)
    await new Promise((resolve) => tap.child.stdout.once('data', resolve));
  return { ...tap, file, otlpUrl: tap.output.stdout.split('\n')[1] };
}
