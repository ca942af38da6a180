// The build step that writes shared/awp/precompiled.ts.
import standalone from 'ajv/dist/standalone/index.js';
import type { Plugin } from 'vite';
import { createProtocolAjv } from '../shared/awp/protocol-ajv.ts';
import { SCHEMAS } from '../shared/awp/schemas/registry.ts';
import { valueAt } from '../shared/base/json.ts';

function generate(): string {
  const ajv = createProtocolAjv({ source: true, esm: true });
  const names = Object.keys(SCHEMAS).filter((name) => name !== 'common') as (keyof typeof SCHEMAS)[];
  for (const name of names) ajv.addSchema({ ...SCHEMAS[name] }, name);
  // Loaders differ on whether they unwrap a CommonJS default export.
  const write = (valueAt(standalone, ['default']) ?? standalone) as typeof standalone;
  return [
    "import { jsonEqual } from './json-equal.ts';",
    "import { formats, protocolSteps } from './protocol-ajv.ts';",
    "import { COMMON_COSTS } from './schema-cost.ts';",
    "import { SCHEMAS } from './schemas/registry.ts';",
    'const meter = (name) => (value, errors) => protocolSteps.spend(COMMON_COSTS[name](value, errors));',
    write(ajv, Object.fromEntries(names.map((name, at) => [`check${at}`, name]))),
    `export const PRECOMPILED = new Map([${names.map((name, at) => `[SCHEMAS['${name}'], check${at}]`).join()}]);`,
  ].join('\n');
}

export const precompile: Plugin = {
  name: 'precompile',
  load: { filter: { id: /shared[\\/]awp[\\/]precompiled\.ts$/ }, handler: generate },
};
