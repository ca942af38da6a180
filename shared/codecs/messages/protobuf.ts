import { createFileRegistry, fromBinary, type DescMessage } from '@bufbuild/protobuf';
import {
  isReflectList,
  isReflectMap,
  isReflectMessage,
  reflect,
  type ReflectMessage,
} from '@bufbuild/protobuf/reflect';
import { base64Decode } from '@bufbuild/protobuf/wire';
import { FeatureSet_FieldPresence, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';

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

function plainValue(value: unknown): unknown {
  if (typeof value !== 'object') return value;
  if (isReflectMessage(value)) return plainMessage(value);
  if (isReflectList(value)) return Array.from(value, plainValue);
  if (isReflectMap(value))
    return Object.fromEntries(Array.from(value, ([key, item]) => [String(key), plainValue(item)]));
  return value;
}

/** With the field names of the schema. A field that can be absent, and is, is left out. */
function plainMessage(message: ReflectMessage): Record<string, unknown> {
  const present = message.fields.filter(
    (field) => field.presence === FeatureSet_FieldPresence.IMPLICIT || message.isSet(field),
  );
  return Object.fromEntries(present.map((field) => [field.name, plainValue(message.get(field))]));
}

export function protobufReader(name: string, descriptors: string): (payload: Uint8Array) => unknown {
  const type = findType(name, descriptors);
  return (payload) => plainMessage(reflect(type, fromBinary(type, payload, { readUnknownFields: false })));
}
