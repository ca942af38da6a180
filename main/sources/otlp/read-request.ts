import { decodeJson } from '#shared/codecs/json.ts';
import { isObject, numberAt, textAt, valueAt } from '#shared/base/json.ts';
import { inFigures, LimitError, LIMITS } from '#shared/base/limits.ts';
import { SESSION_ATTRIBUTE, type Span } from '#shared/data/span.ts';
import { cleanSpan } from './clean-span.ts';
import { decodeProtobuf } from './protobuf.ts';

/** A span as it was received, with its times on the wall clock. */
export interface Received {
  span: Omit<Span, 'startNs' | 'endNs'>;
  startMs: number;
  endMs: number;
  sessionId?: string;
}

export type OtlpSignal = 'traces' | 'logs';

const STATUS_ERROR = [2, 'STATUS_CODE_ERROR'];
const SEVERITY_ERROR = 17;

function listAt(parent: unknown, ...keys: string[]): unknown[] {
  const list = valueAt(parent, keys) ?? [];
  if (Array.isArray(list)) return list;
  throw new TypeError(`${keys.join('.')} is not a list`);
}

const attributesOf = (list: unknown[]): Record<string, unknown> =>
  Object.fromEntries(list.map((pair) => [textAt(pair, 'key') ?? '', plainValue(valueAt(pair, ['value']))]));

function plainValue(value: unknown): unknown {
  if (!isObject(value)) return null;
  if (value.arrayValue) return listAt(value, 'arrayValue', 'values').map(plainValue);
  if (value.kvlistValue) return attributesOf(listAt(value, 'kvlistValue', 'values'));
  if (value.intValue !== undefined)
    return Number.isSafeInteger(Number(value.intValue)) ? Number(value.intValue) : value.intValue;
  return value.stringValue ?? value.boolValue ?? value.doubleValue ?? value.bytesValue ?? null;
}

/** Throws on a body that is not such a request. A time that it lacks is `nowMs`. */
export function readRequest(
  signal: OtlpSignal,
  encoding: 'json' | 'protobuf',
  body: Uint8Array,
  nowMs: number,
): Received[] {
  const request = encoding === 'json' ? decodeJson(body) : decodeProtobuf(signal, body);
  if (!isObject(request)) throw new TypeError('It is not an object');
  const [resources, scopes, items] =
    signal === 'traces'
      ? ['resourceSpans', 'scopeSpans', 'spans']
      : ['resourceLogs', 'scopeLogs', 'logRecords'];
  const all = listAt(request, resources).flatMap((group) => {
    const resource = attributesOf(listAt(group, 'resource', 'attributes'));
    return listAt(group, scopes).flatMap((scope) => listAt(scope, items).map((item) => ({ item, resource })));
  });
  if (all.length > LIMITS.otlpSpans)
    throw new LimitError(`A request holds at most ${inFigures(LIMITS.otlpSpans)} spans or logs`);

  return all.map(({ item, resource }): Received => {
    const idAt = (key: string) =>
      Buffer.from(textAt(item, key) ?? '', encoding === 'json' ? 'hex' : 'base64').toString('hex', 0, 16);
    const [traceId, spanId, parentId] = ['traceId', 'spanId', 'parentSpanId']
      .map(idAt)
      .map((id) => (/[^0]/.test(id) ? id : undefined));
    // Nothing can have happened after it was told of.
    const msAt = (key: string) =>
      Math.min(nowMs, Math.max(0, Number(valueAt(item, [key])) / 1e6)) || undefined;
    const attributes = attributesOf(listAt(item, 'attributes'));
    const common = { traceId, attributes, service: textAt(resource, 'service.name') };
    const sessionId = textAt(attributes, SESSION_ATTRIBUTE) ?? textAt(resource, SESSION_ATTRIBUTE);
    if (signal === 'logs') {
      const atMs = msAt('timeUnixNano') ?? msAt('observedTimeUnixNano') ?? nowMs;
      const name =
        textAt(item, 'eventName') ||
        textAt(attributes, 'event.name') ||
        textAt(item, 'severityText') ||
        'Log';
      const error = (numberAt(item, 'severityNumber') ?? 0) >= SEVERITY_ERROR ? '' : undefined;
      const said = plainValue(valueAt(item, ['body'])) ?? undefined;
      return {
        span: cleanSpan({ ...common, signal: 'log', name, parentId: spanId, error, body: said }),
        startMs: atMs,
        endMs: atMs,
        sessionId,
      };
    }
    const endMs = msAt('endTimeUnixNano') ?? nowMs;
    const hasFailed = STATUS_ERROR.some((code) => code === valueAt(item, ['status', 'code']));
    const events = listAt(item, 'events').map((event) => ({
      name: textAt(event, 'name') ?? '',
      attributes: attributesOf(listAt(event, 'attributes')),
    }));
    const span = cleanSpan({
      ...{ ...common, signal: 'span', name: textAt(item, 'name') ?? '', spanId, parentId },
      error: hasFailed ? (textAt(item, 'status', 'message') ?? '') : undefined,
      events: events.length > 0 ? events : undefined,
    });
    return { span, startMs: Math.min(endMs, msAt('startTimeUnixNano') ?? endMs), endMs, sessionId };
  });
}
