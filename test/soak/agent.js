// Each second, sends a long trajectory and the spans of its reasoning, until SIGTERM. Prints a line for each that was taken.
//   node agent.js TAP_URL OTLP_URL
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'awp-studio';
import { actionKey, spanKey } from './keys.js';

const [tapUrl, otlpUrl] = process.argv.slice(2);
const PERIOD_MS = 1000;
/** About 130 kB of JSON. */
const [POINTS, JOINTS] = [2500, 7];
const PROMPT_WORDS = 4000;
const TOOL_CALLS = 8;
const BUSY = 503;

const randomHex = (bytes) => randomBytes(bytes).toString('hex');
const randomAngle = () => Math.round((Math.random() - 0.5) * 6e4) / 1e4;
const trajectory = () => Array.from({ length: POINTS }, () => Array.from({ length: JOINTS }, randomAngle));

function reasoningOf(actionId) {
  const content = randomHex(3 * PROMPT_WORDS).replace(/.{6}/g, '$& ');
  const chat = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.input.messages': [{ role: 'user', parts: [{ type: 'text', content }] }],
  };
  const tool = (_, at) => ({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': `plan_${at}` });
  return [chat, ...Array.from({ length: TOOL_CALLS }, tool)].map((attributes) => ({
    spanId: randomHex(8),
    attributes: { ...attributes, 'awp.action.id': actionId, 'awp.session.id': arm.session },
  }));
}

/** Tries again while the receiver is busy, as an exporter does. */
async function exportSpans(list, startMs) {
  const traceId = randomHex(16);
  const spans = list.map(({ spanId, attributes }) => ({
    traceId,
    spanId,
    name: attributes['gen_ai.operation.name'],
    startTimeUnixNano: `${startMs}000000`,
    endTimeUnixNano: `${Date.now()}000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key,
      value: { stringValue: typeof value === 'string' ? value : JSON.stringify(value) },
    })),
  }));
  const body = JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });
  for (; ; await sleep(PERIOD_MS)) {
    const headers = { 'Content-Type': 'application/json', Connection: 'close' };
    const answer = await fetch(`${otlpUrl}/v1/traces`, { method: 'POST', headers, body });
    const text = await answer.text();
    if (answer.ok) return;
    if (answer.status !== BUSY) throw new Error(`The receiver answered ${answer.status}: ${text}`);
  }
}

const stop = new AbortController();
process.once('SIGTERM', () => stop.abort());
const arm = await connect(tapUrl, { name: 'planner' });
do {
  const [startMs, params] = [Date.now(), { points: trajectory() }];
  const { id } = await arm.act('follow', params);
  console.log(actionKey({ action_id: id, params }));
  const spans = reasoningOf(id);
  await exportSpans(spans, startMs);
  for (const span of spans) console.log(spanKey(span));
  await sleep(Math.max(0, startMs + PERIOD_MS - Date.now()));
} while (!stop.signal.aborted);
await arm.close();
