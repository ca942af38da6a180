// How ajv is set up for our own schemas, whether they are compiled when building or when they are first used.
import { _, Ajv2020, type Options } from 'ajv/dist/2020.js';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { LIMITS } from '../base/limits.ts';
import { compareAsJson } from './json-equal.ts';
import { Budget, meterKeywords } from './schema-cost.ts';

/** In our own schemas, only these take more than linear time in the value. */
const SUPERLINEAR_KEYWORDS = ['uniqueItems', '$ref', '$dynamicRef'];

/** @public Precompiled validators import it. */
export const formats = { 'date-time': fullFormats['date-time'] };
export const tooManySteps = (most: string) => `checking it takes more than ${most} steps`;
export const protocolSteps = new Budget(LIMITS.protocolValidationSteps, tooManySteps);

export function createAjv(options: Options = {}): Ajv2020 {
  const ajv = new Ajv2020({
    strict: false,
    allErrors: true,
    validateSchema: false,
    logger: false,
    formats,
    ...options,
  });
  compareAsJson(ajv);
  return ajv;
}

export const createProtocolAjv = (code: Options['code']) =>
  meterKeywords(createAjv({ code: { formats: _`formats`, ...code } }), {
    steps: protocolSteps,
    only: SUPERLINEAR_KEYWORDS,
  });
