// Makes ajv count its work as it compiles and as it checks, since neither can be interrupted from outside.
import { _, type Ajv2020, type KeywordCxt } from 'ajv/dist/2020.js';
import { countValues, isObject, valueAt } from '../base/json.ts';
import { inFigures, LimitError, LIMITS } from '../base/limits.ts';

/** An amount of work, past which spending throws. */
export class Budget {
  readonly #most: number;
  readonly #describe: (most: string) => string;
  #spent = 0;

  constructor(most: number, describe: (most: string) => string) {
    this.#most = most;
    this.#describe = describe;
  }

  spend(amount: number): void {
    if ((this.#spent += amount) > this.#most) throw new LimitError(this.#describe(inFigures(this.#most)));
  }

  refill(): void {
    this.#spent = 0;
  }
}

/** The steps that a keyword takes on a value, given how many errors have been found so far. */
type Cost = (value: unknown, errors: number) => number;

const CHARACTERS_PER_STEP = 16;
const ERRORS_COPIED_PER_STEP = 16;
/** An `enum` or a `required` compiles to a loop from this length on. */
const LONGEST_UNROLLED = 200;
const NAMES_PER_PART = 4;
/** What a reference leads to compiles to a function of its own. */
const REFERENCE_PARTS = 4;

/** Those that go through the items, keys or characters of a value. */
const ITERATING =
  /^(items|contains|(unevaluated|additional|pattern|min|max)Properties|unevaluatedItems|propertyNames|m..Length|format)$/;
const SCHEMA_LISTS = /^(properties|patternProperties|dependentSchemas|prefixItems|allOf|anyOf|oneOf)$/;
const NAME_LISTS = /^(enum|required)$/;
const DEPENDENCIES = /^(dependentRequired|dependencies)$/;

function lengthOf(value: unknown): number {
  if (typeof value === 'string') return value.length / CHARACTERS_PER_STEP;
  if (Array.isArray(value)) return value.length;
  return isObject(value) ? Object.keys(value).length : 0;
}

const sizeOf = (value: unknown) => countValues(value, LIMITS.validationSteps);

/** @public The costs that do not depend on the schema, which precompiled validators import. */
export const COMMON_COSTS = {
  // ajv copies its list of errors after each reference that fails.
  reference: (__, errors) => 1 + errors / ERRORS_COPIED_PER_STEP,
  eachItem: lengthOf,
  eachPair: (value) => (lengthOf(value) * sizeOf(value)) / 2,
} satisfies Record<string, Cost>;

function partsOf({ keyword, schema }: KeywordCxt): number {
  if (keyword === '$ref') return REFERENCE_PARTS;
  if (SCHEMA_LISTS.test(keyword)) return 1 + lengthOf(schema);
  if (NAME_LISTS.test(keyword)) return 1 + Math.min(lengthOf(schema), LONGEST_UNROLLED) / NAMES_PER_PART;
  return DEPENDENCIES.test(keyword) ? sizeOf(schema) : 1;
}

function costOf(context: KeywordCxt): Cost {
  const { keyword, parentSchema } = context;
  const schema: unknown = context.schema;
  if (keyword.startsWith('$')) return COMMON_COSTS.reference;
  if (keyword === 'uniqueItems') {
    // It compares every pair, unless the schema promises items that it can look up.
    const type = valueAt(parentSchema, ['items', 'type']);
    const isScalar = typeof type === 'string' && type !== 'object' && type !== 'array';
    return isScalar || schema === false ? COMMON_COSTS.eachItem : COMMON_COSTS.eachPair;
  }
  if (keyword === 'enum' || keyword === 'const') {
    const size = sizeOf(schema);
    return (value) => size * (typeof value === 'object' ? sizeOf(value) : 1);
  }
  const width = keyword === 'required' ? 1 + lengthOf(schema) : partsOf(context);
  return ITERATING.test(keyword) ? (value) => width * (1 + lengthOf(value)) : () => width;
}

interface Meter {
  steps: Budget;
  spendParts?: (count: number) => void;
  /** The keywords to count, if not all. */
  only?: string[];
}

export function meterKeywords(ajv: Ajv2020, { steps, spendParts, only }: Meter): Ajv2020 {
  for (const keyword of only ?? Object.keys(ajv.RULES.all)) {
    // Each instance of ajv has its own copy of a definition.
    const definition = ajv.getKeyword(keyword);
    if (typeof definition !== 'object' || !('code' in definition)) continue;
    const { code } = definition;
    definition.code = (context, ruleType) => {
      spendParts?.(partsOf(context));
      const cost = costOf(context);
      const ref = (value: unknown, errors: number) => steps.spend(cost(value, errors));
      const [name] = Object.entries(COMMON_COSTS).find(([, each]) => each === cost) ?? [];
      const spend = context.gen.scopeValue('keyword', {
        ref,
        code: name === undefined ? undefined : _`meter(${name})`,
      });
      context.gen.code(_`${spend}(${context.data}, errors)`);
      code(context, ruleType);
    };
  }
  return ajv;
}
