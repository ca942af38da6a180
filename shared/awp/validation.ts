// ajv compiles with `eval`, so this module runs in the engine and never in the window.
import type { Ajv2020, ErrorObject, ValidateFunction } from 'ajv/dist/2020.js';
import { countValues, isObject, toPointer } from '../base/json.ts';
import { inFigures, LimitError, LIMITS } from '../base/limits.ts';
import type { Violation } from '../base/problem.ts';
import { linearRegExp } from './linear-pattern.ts';
import { PRECOMPILED } from './precompiled.ts';
import { createAjv, createProtocolAjv, protocolSteps, tooManySteps } from './protocol-ajv.ts';
import { Budget, meterKeywords } from './schema-cost.ts';
import type { JsonSchema } from './schemas/common.ts';
import { canonicalId, SCHEMAS, type SchemaName, type Shape } from './schemas/registry.ts';

/** ajv walks all of a schema before it compiles the parts in use, and this many values cost as much as a part. */
const VALUES_PER_PART = 20;

/** Adding every canonical schema would take longer than compiling most of a world's. */
function addCitedSchemas(ajv: Ajv2020, citing: JsonSchema): void {
  const text = JSON.stringify(citing);
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    const $id = canonicalId(name);
    if (text.includes(`${name}.schema.json`) && !ajv.schemas[$id]) ajv.addSchema({ ...schema, $id });
  }
}

let protocolAjv: Ajv2020 | undefined;
const validators = new Map(PRECOMPILED);

function validatorFor(schema: object): ValidateFunction {
  let validate = validators.get(schema);
  if (validate) return validate;
  // ajv's tidying of the code would be a third of the time.
  protocolAjv ??= createProtocolAjv({ optimize: false });
  validators.set(schema, (validate = protocolAjv.compile(schema)));
  return validate;
}

/** Whether a value has a canonical shape, as a receiver judges it: unknown fields pass (AWP-VER-003). */
export function conforms<Name extends SchemaName>(name: Name, value: unknown): value is Shape<Name> {
  protocolSteps.refill();
  try {
    return validatorFor(SCHEMAS[name])(value);
  } catch (error) {
    if (error instanceof LimitError) return false;
    throw error;
  }
}

const PAST_LIMITS = 'is past the studio’s limits';

/** Whether the check gave up, so that the value may well be sound. */
export const isUnjudged = (found: Violation[]) =>
  found.length > 0 && found.every(({ message }) => message.includes(PAST_LIMITS));

/** What is wrong with a value, against a canonical schema or another schema of our own. */
export function violations(schema: SchemaName | object, value: unknown): Violation[] {
  protocolSteps.refill();
  try {
    return run(validatorFor(typeof schema === 'string' ? SCHEMAS[schema] : schema), value);
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    return [{ path: '', message: `${PAST_LIMITS}: ${error.message}` }];
  }
}

/** The pointer of the first key that a receiver ignores and a sender must not use (AWP-VER-004). */
export function undeclaredKey(schema: unknown, value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || !isObject(schema)) return undefined;
  const isList = Array.isArray(value);
  const properties = isObject(schema.properties) ? schema.properties : undefined;
  for (const key in value) {
    const named = properties && Object.hasOwn(properties, key) ? properties[key] : undefined;
    const declared = isList ? schema.items : (named ?? schema.additionalProperties);
    if (declared === undefined && isList) return undefined;
    if (declared === undefined && schema['x-awp-closed'] && !isVendorName(key)) return toPointer([key]);
    const below = undeclaredKey(declared, (value as Record<string, unknown>)[key]);
    if (below !== undefined) return toPointer([key]) + below;
  }
  return undefined;
}

export const isVendorName = (name: string) => /^x-[a-z0-9]+\./.test(name);

/**
 * Compiles schemas that came from a peer. `#/$defs/...` points into `root`, which for a `params_schema`
 * is the manifest (AWP-MAN-002). The returned function throws if a schema cannot be compiled. It and its
 * checks throw a `LimitError` rather than take long.
 */
export function foreignSchemaCompiler(root: { $defs?: object } = {}) {
  const steps = new Budget(LIMITS.validationSteps, tooManySteps);
  const parts = new Budget(LIMITS.schemaParts, (most) => `it has more than ${most} parts`);
  const allParts = new Budget(
    LIMITS.manifestSchemaParts,
    (most) => `it and the schemas before it have more than ${most} parts`,
  );
  const spendParts = (count: number) => {
    allParts.spend(Math.min(count, LIMITS.schemaParts));
    parts.spend(count);
  };
  const code = { regExp: linearRegExp(spendParts, steps), optimize: false };
  const ajv = meterKeywords(createAjv({ code, inlineRefs: false }), { steps, spendParts });
  const sharedValues = countValues(root.$defs, LIMITS.schemaValues);

  return (schema: JsonSchema): ((value: unknown) => Violation[]) => {
    const values = sharedValues + countValues(schema, LIMITS.schemaValues);
    if (values > LIMITS.schemaValues)
      throw new LimitError(`with the $defs it holds more than ${inFigures(LIMITS.schemaValues)} values`);
    allParts.spend(values / VALUES_PER_PART);
    parts.refill();
    const ownDefs = typeof schema === 'object' ? (schema.$defs as object | undefined) : undefined;
    const whole =
      typeof schema === 'boolean'
        ? schema
        : { ...schema, $async: false as const, $defs: { ...ownDefs, ...root.$defs } };
    addCitedSchemas(ajv, whole);
    const validate = ajv.compile(whole);
    return (value) => {
      steps.refill();
      return run(validate, value);
    };
  };
}

function run(validate: ValidateFunction, value: unknown): Violation[] {
  if (validate(value)) return [];
  const byPath = new Map<string, string[]>();
  for (const error of validate.errors?.slice(0, LIMITS.listedViolations) ?? []) {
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
