// Foxglove's schemas as Protobuf, which is the one encoding of them that both Foxglove and Rerun draw.
import { create, createFileRegistry, toBinary } from '@bufbuild/protobuf';
import {
  FieldDescriptorProto_Label as Label,
  FieldDescriptorProto_Type as FieldType,
  file_google_protobuf_duration,
  file_google_protobuf_timestamp,
  FileDescriptorSetSchema,
} from '@bufbuild/protobuf/wkt';
import {
  foxgloveMessageSchemas,
  type FoxgloveMessageField,
  type FoxgloveMessageSchema,
} from '@foxglove/schemas/internal.js';

export type FoxgloveName = keyof typeof foxgloveMessageSchemas;

const PRIMITIVES = {
  string: FieldType.STRING,
  float64: FieldType.DOUBLE,
  int32: FieldType.SFIXED32,
  uint32: FieldType.FIXED32,
  boolean: FieldType.BOOL,
  bytes: FieldType.BYTES,
};

function typeOf({ type }: FoxgloveMessageField) {
  if (type.type === 'primitive') return { type: PRIMITIVES[type.name] };
  if (type.type === 'enum')
    return {
      type: FieldType.ENUM,
      typeName: `.foxglove.${type.enum.parentSchemaName}.${type.enum.protobufEnumName}`,
    };
  return {
    type: FieldType.MESSAGE,
    typeName: `.${type.schema.protoEquivalent ?? `foxglove.${type.schema.name}`}`,
  };
}

/** Fields without a number of their own take the free ones in order. */
function describeMessage({ name, fields }: FoxgloveMessageSchema) {
  const taken = fields.map((field) => field.protobufFieldNumber);
  const free = fields.map((_, index) => index + 1).filter((number) => !taken.includes(number));
  return {
    name,
    field: fields.map((field) => ({
      name: field.name,
      number: field.protobufFieldNumber ?? free.shift(),
      label: field.array ? Label.REPEATED : Label.OPTIONAL,
      ...typeOf(field),
    })),
    enumType: fields.flatMap(({ type }) =>
      type.type === 'enum'
        ? [
            {
              name: type.enum.protobufEnumName,
              value: type.enum.values.map((each) => ({ name: each.name, number: each.value })),
            },
          ]
        : [],
    ),
  };
}

const withNested = (schema: FoxgloveMessageSchema): FoxgloveMessageSchema[] => [
  schema,
  ...schema.fields.flatMap(({ type }) =>
    type.type === 'nested' && !type.schema.protoEquivalent ? withNested(type.schema) : [],
  ),
];

/** An MCAP schema record for a message type, and its encoder, which takes fields in camel case. */
export function foxgloveCodec(name: FoxgloveName) {
  const wellKnown = [file_google_protobuf_timestamp.proto, file_google_protobuf_duration.proto];
  const messageType = [...new Set(withNested(foxgloveMessageSchemas[name]))].map(describeMessage);
  const own = {
    name: `foxglove/${name}.proto`,
    package: 'foxglove',
    syntax: 'proto3',
    dependency: wellKnown.map((file) => file.name),
    messageType,
  };
  const files = create(FileDescriptorSetSchema, { file: [...wellKnown, own] });
  const type = createFileRegistry(files).getMessage(`foxglove.${name}`);
  if (!type) throw new Error(`Foxglove has no ${name}`);
  return {
    schema: { name: type.typeName, encoding: 'protobuf', data: toBinary(FileDescriptorSetSchema, files) },
    encode: (fields: Record<string, unknown>) => toBinary(type, create(type, fields)),
  };
}
