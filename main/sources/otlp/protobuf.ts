// The part of OTLP's messages that the studio reads. Decoding passes over the other fields.
import { create, createFileRegistry, fromBinary, toJson, type DescMessage } from '@bufbuild/protobuf';
import {
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as FieldType,
  FileDescriptorSetSchema,
} from '@bufbuild/protobuf/wkt';

const { STRING, BYTES, BOOL, INT32, INT64, DOUBLE, FIXED64 } = FieldType;

/** By its name in OTLP's JSON: a field's number, and its type or message. A list is a message in brackets. */
type Fields = Record<string, [number: number, type: FieldType | string | [string]]>;

const MESSAGES = {
  traces: { resourceSpans: [1, ['ResourceSpans']] },
  logs: { resourceLogs: [1, ['ResourceLogs']] },
  ResourceSpans: { resource: [1, 'Resource'], scopeSpans: [2, ['ScopeSpans']] },
  ResourceLogs: { resource: [1, 'Resource'], scopeLogs: [2, ['ScopeLogs']] },
  Resource: { attributes: [1, ['KeyValue']] },
  ScopeSpans: { spans: [2, ['Span']] },
  ScopeLogs: { logRecords: [2, ['LogRecord']] },
  Span: {
    traceId: [1, BYTES],
    spanId: [2, BYTES],
    parentSpanId: [4, BYTES],
    name: [5, STRING],
    startTimeUnixNano: [7, FIXED64],
    endTimeUnixNano: [8, FIXED64],
    attributes: [9, ['KeyValue']],
    events: [11, ['Event']],
    status: [15, 'Status'],
  },
  Event: { name: [2, STRING], attributes: [3, ['KeyValue']] },
  Status: { message: [2, STRING], code: [3, INT32] },
  LogRecord: {
    timeUnixNano: [1, FIXED64],
    severityNumber: [2, INT32],
    severityText: [3, STRING],
    body: [5, 'AnyValue'],
    attributes: [6, ['KeyValue']],
    traceId: [9, BYTES],
    spanId: [10, BYTES],
    observedTimeUnixNano: [11, FIXED64],
    eventName: [12, STRING],
  },
  KeyValue: { key: [1, STRING], value: [2, 'AnyValue'] },
  AnyValue: {
    stringValue: [1, STRING],
    boolValue: [2, BOOL],
    intValue: [3, INT64],
    doubleValue: [4, DOUBLE],
    arrayValue: [5, 'ArrayValue'],
    kvlistValue: [6, 'KeyValueList'],
    bytesValue: [7, BYTES],
  },
  ArrayValue: { values: [1, ['AnyValue']] },
  KeyValueList: { values: [1, ['KeyValue']] },
} satisfies Record<string, Fields>;

const fieldsOf = (fields: Fields) =>
  Object.entries(fields).map(([name, [number, type]]) => ({
    ...{ name, jsonName: name, number },
    label: Array.isArray(type) ? Label.REPEATED : Label.OPTIONAL,
    ...(typeof type === 'number' ? { type } : { type: FieldType.MESSAGE, typeName: `.otlp.${String(type)}` }),
  }));

// As proto2, a value of zero can be told from none.
const registry = createFileRegistry(
  create(FileDescriptorSetSchema, {
    file: [
      {
        ...{ name: 'otlp.proto', package: 'otlp', syntax: 'proto2' },
        messageType: Object.entries(MESSAGES).map(([name, fields]) => ({ name, field: fieldsOf(fields) })),
      },
    ],
  }),
);

/** A request as OTLP's JSON has it, but for its ids, which are in base64. */
export function decodeProtobuf(signal: 'traces' | 'logs', bytes: Uint8Array): unknown {
  const schema = registry.getMessage(`otlp.${signal}`) as DescMessage;
  return toJson(schema, fromBinary(schema, bytes, { readUnknownFields: false }));
}
