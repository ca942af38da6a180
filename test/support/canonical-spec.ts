import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { peer } from './environment.ts';

const FIND_PACKAGE = 'import awp_conformance; print(awp_conformance.__path__[0])';

/** The specification's own files, as shipped inside the installed awp-conformance. */
export const SPEC = join(
  execFileSync(peer('python'), ['-c', FIND_PACKAGE], { encoding: 'utf8' }).trim(),
  '_spec',
);

export const readSpec = (...path) => JSON.parse(readFileSync(join(SPEC, ...path), 'utf8'));
