// ajv compiles with `eval`, so this module runs in the engine and never in the window.
import { Ajv2020, type CodeOptions, type ErrorObject, type ValidateFunction } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { RE2JS } from 're2js';
import { isObject, toPointer, valueAt } from '../json.ts';
import type { Violation } from '../problem.ts';
import type { JsonSchema } from './schemas/common.ts';
import { canonicalId, SCHEMAS, type SchemaName, type Shape } from './schemas/registry.ts';

function linearTest(pattern: string): (text: string) => boolean {
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return (text) => compiled.matcher(text).find();
  } catch {
    // This throws on a broken pattern. A sound one with lookaround or backreferences is left to the world.
    new RegExp(pattern, 'u');
    return () => true;
  }
}

/** A world's `pattern` runs in linear time, so it cannot stall heartbeats. */
const linearRegExp: NonNullable<CodeOptions['regExp']> = Object.assign(
  (pattern: string) => ({ test: linearTest(pattern), toString: () => pattern }),
  { code: 'linearRegExp' },
);

function createAjv(code: CodeOptions): Ajv2020 {
  const formats = { 'date-time': fullFormats['date-time'] };
  const ajv = new Ajv2020({
    strict: false,
    allErrors: true,
    validateSchema: false,
    logger: false,
    formats,
    code,
  });
  for (const [name, schema] of Object.entries(SCHEMAS)) ajv.addSchema({ ...schema, $id: canonicalId(name) });
  return ajv;
}

let protocolAjv: Ajv2020 | undefined;
const validators = new Map<object, ValidateFunction>();

function validatorFor(schema: object): ValidateFunction {
  let validate = validators.get(schema);
  if (!validate) validators.set(schema, (validate = (protocolAjv ??= createAjv({})).compile(schema)));
  return validate;
}

/** Whether a value has a canonical shape, as a receiver judges it: unknown fields pass (AWP-VER-003). */
export function conforms<Name extends SchemaName>(name: Name, value: unknown): value is Shape<Name> {
  return validatorFor(SCHEMAS[name])(value);
}

/** Everything wrong with a value, against a canonical schema or another schema of our own. */
export function violations(schema: SchemaName | object, value: unknown): Violation[] {
  return run(validatorFor(typeof schema === 'string' ? SCHEMAS[schema] : schema), value);
}

/** The pointers of the keys that a receiver ignores and a sender must not use (AWP-VER-004). */
export function undeclaredKeys(schema: unknown, value: unknown, keys: (string | number)[] = []): string[] {
  if (!isObject(schema)) return [];
  if (Array.isArray(value))
    return value.flatMap((item, index) => undeclaredKeys(schema.items, item, [...keys, index]));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, child]) => {
    const declared = valueAt(schema.properties, [key]) ?? schema.additionalProperties;
    if (declared !== undefined)
      return typeof child === 'object' ? undeclaredKeys(declared, child, [...keys, key]) : [];
    return schema['x-awp-closed'] && !isVendorName(key) ? [toPointer([...keys, key])] : [];
  });
}

export const isVendorName = (name: string) => /^x-[a-z0-9]+\./.test(name);

/**
 * Compiles schemas that came from a peer. `#/$defs/...` points into `root`, which for a `params_schema`
 * is the manifest (AWP-MAN-002). The returned function throws if a schema cannot be compiled.
 */
export function foreignSchemaCompiler(root: { $defs?: object } = {}) {
  const ajv = createAjv({ regExp: linearRegExp });
  return (schema: JsonSchema): ((value: unknown) => Violation[]) => {
    const ownDefs = typeof schema === 'object' ? (schema.$defs as object | undefined) : undefined;
    const validate = ajv.compile(
      typeof schema === 'boolean'
        ? schema
        : { ...schema, $async: false, $defs: { ...ownDefs, ...root.$defs } },
    );
    return (value) => run(validate, value);
  };
}

function run(validate: ValidateFunction, value: unknown): Violation[] {
  if (validate(value)) return [];
  const byPath = new Map<string, string[]>();
  for (const error of validate.errors ?? []) {
    if (error.keyword === 'if') continue; // Its `then` reports the cause.
    const { path, message } = describe(error);
    const messages = byPath.get(path) ?? [];
    // The failed branches of a union come just before the union's own error, and are alternatives.
    const isUnion = (error.keyword === 'anyOf' || error.keyword === 'oneOf') && messages.length > 0;
    byPath.set(path, isUnion ? [messages.join(', or ')] : [...new Set([...messages, message])]);
  }
  return [...byPath].map(([path, messages]) => ({ path, message: messages.join('; ') }));
}

function describe({ keyword, instancePath, params, message = 'is invalid' }: ErrorObject): Violation {
  const child = (key: unknown) => instancePath + toPointer([String(key)]);
  switch (keyword) {
    case 'required':
      return { path: child(params.missingProperty), message: 'is required' };
    case 'additionalProperties':
      return { path: child(params.additionalProperty), message: 'is not a known field' };
    case 'false schema':
      return { path: instancePath, message: 'is not allowed here' };
    case 'enum':
      return { path: instancePath, message: `must be one of ${JSON.stringify(params.allowedValues)}` };
    case 'const':
      return { path: instancePath, message: `must be ${JSON.stringify(params.allowedValue)}` };
    default:
      return { path: instancePath, message };
  }
}
