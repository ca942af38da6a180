import {
  createFileRegistry,
  fromBinary,
  isMessage,
  type DescField,
  type DescMessage,
} from '@bufbuild/protobuf';
import { base64Decode } from '@bufbuild/protobuf/wire';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

/** Writers list the files in any order, so each is found by its name. */
function findType(name: string, descriptors: string): DescMessage {
  const { file: files } = fromBinary(FileDescriptorSetSchema, base64Decode(descriptors));
  const own = files.find((file) =>
    file.messageType.some((type) =>
      `.${name}.`.startsWith(`${file.package && `.${file.package}`}.${type.name}.`),
    ),
  );
  const registry = own && createFileRegistry(own, (wanted) => files.find((file) => file.name === wanted));
  const type = registry?.getMessage(name);
  if (!type) throw new Error(`Its descriptors do not define ${name}.`);
  return type;
}

type Fields = Record<string, unknown>;

/** With the field names of the schema. A field that can be absent, and is, is left out. */
function plainMessage(type: DescMessage, message: unknown): unknown {
  // The library gives wrapped numbers and `Struct`s as plain values already.
  if (!isMessage(message)) return message;
  const [own, plain] = [message as Fields, {} as Fields];
  for (const field of type.fields) {
    const chosen = field.oneof && (own[field.oneof.localName] as { case?: string; value?: unknown });
    const isSet = chosen ? chosen.case === field.localName : Object.hasOwn(own, field.localName);
    if (isSet && field.name !== '__proto__')
      plain[field.name] = plainField(field, chosen ? chosen.value : own[field.localName]);
  }
  return plain;
}

function plainField({ fieldKind, message: type }: DescField, value: unknown): unknown {
  if (!type) return value;
  if (fieldKind === 'list') return (value as unknown[]).map((item) => plainMessage(type, item));
  if (fieldKind !== 'map') return plainMessage(type, value);
  return Object.fromEntries(
    Object.entries(value as Fields).map(([key, item]) => [key, plainMessage(type, item)]),
  );
}

export function protobufReader(name: string, descriptors: string): (payload: Uint8Array) => unknown {
  const type = findType(name, descriptors);
  return (payload) => plainMessage(type, fromBinary(type, payload, { readUnknownFields: false }));
}
