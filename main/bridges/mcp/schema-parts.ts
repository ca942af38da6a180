// The building blocks of the tools' schemas, in the JSON Schema that MCP hosts read most widely.
import Type, {
  type Static,
  type TNumber,
  type TNumberOptions,
  type TProperties,
  type TSchema,
  type TSchemaOptions,
  type TString,
} from 'typebox';

/** An object with these properties and no others. */
export const exactly = <Properties extends TProperties>(properties: Properties, options?: TSchemaOptions) =>
  Type.Object(properties, { additionalProperties: false, ...options });

export const oneOf = <const Value extends string>(values: readonly Value[], options?: TSchemaOptions) =>
  Type.Unsafe<Value>({ type: 'string', enum: values, ...options });

export const byName = <Value extends TSchema>(value: Value, options?: TSchemaOptions) =>
  Type.Unsafe<Record<string, Static<Value>>>({
    type: 'object',
    propertyNames: { type: 'string' },
    additionalProperties: value,
    ...options,
  });

export const integer = (options: TNumberOptions) =>
  Type.Integer({ maximum: Number.MAX_SAFE_INTEGER, ...options });

export const nullable = <Value extends TString | TNumber>({ type }: Value) =>
  Type.Unsafe<Static<Value> | null>({ type: [type, 'null'] });

export const described = <Schema extends TSchema>(schema: Schema, description: string) =>
  Type.Unsafe<Static<Schema>>({ ...schema, description });
