import { addressOf, type AddressOptions } from '#main/awp/link/address-flags.ts';
import { inspectWorld } from '#main/analysis/inspect-world.ts';
import { checkManifest } from '#shared/awp/manifest-check.ts';
import type { WorldManifest } from '#shared/awp/schemas/manifest.ts';
import { formatCount, truncate } from '#shared/base/format.ts';
import { ProblemError, toProblem } from '#shared/base/problem.ts';
import { manifestChanges, type ManifestChange } from '#shared/model/manifest-changes.ts';
import { EXIT_AT_FAULT } from './conventions.ts';
import { printJson, printLines } from './file-conventions.ts';

const LONGEST_VALUE = 200;

export interface WorldDiffOptions extends AddressOptions {
  json?: boolean;
  token?: string;
  tokenA?: string;
  tokenB?: string;
}

async function manifestOf(label: 'A' | 'B', url: string, options: WorldDiffOptions): Promise<WorldManifest> {
  try {
    const token = options[`token${label}`] ?? options.token;
    const verdict = checkManifest((await inspectWorld(addressOf(url, options), token)).manifest);
    if ('manifest' in verdict) return verdict.manifest;
    throw new ProblemError({ kind: 'invalid-manifest', title: 'The manifest is invalid', ...verdict });
  } catch (error) {
    const problem = toProblem(error);
    throw new ProblemError({ ...problem, title: `World ${label}: ${problem.title}` });
  }
}

const shown = (value: unknown) => truncate(JSON.stringify(value), LONGEST_VALUE);

function describeChange({ path, before, after }: ManifestChange): string {
  const place = path.join(' › ');
  if (after === undefined) return `${place}: only in A: ${shown(before)}`;
  if (before === undefined) return `${place}: only in B: ${shown(after)}`;
  return `${place}: ${shown(before)} in A, ${shown(after)} in B`;
}

export async function diffWorlds(urlA: string, urlB: string, options: WorldDiffOptions): Promise<void> {
  const a = await manifestOf('A', urlA, options);
  const b = await manifestOf('B', urlB, options);
  // A simulator and its robot are expected to go by different names.
  const changes = manifestChanges(a, { ...b, world: a.world });
  if (changes.length > 0) process.exitCode = EXIT_AT_FAULT;
  if (options.json) {
    const differences = changes.map(({ path, before, after }) => ({ path, a: before, b: after }));
    printJson({ same: changes.length === 0, a: a.world, b: b.world, differences });
    return;
  }
  const nameOf = ({ world }: WorldManifest) => `${world.name} ${world.version} (${world.vendor})`;
  printLines([
    `A is ${nameOf(a)}, and B is ${nameOf(b)}.`,
    ...changes.map(describeChange),
    formatCount(changes.length, 'difference'),
  ]);
}
