import type { ValidateFunction } from 'ajv/dist/2020.js';

/** A build replaces this module with the canonical schemas' validators, since compiling them would be a quarter of a short command. */
export const PRECOMPILED = new Map<object, ValidateFunction>();
