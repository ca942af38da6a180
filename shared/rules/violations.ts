import { pointerKeys, valueAt } from '../base/json.ts';
import type { Violation } from '../base/problem.ts';
import { holdsRedaction } from '../data/redaction.ts';

const NAMED = 3;

/** Says what is wrong with a value, leaving out what a redaction may have caused. Empty if that is all. */
export function describeViolations(found: Violation[], value: unknown): string {
  const real = found.filter(({ path }) => !holdsRedaction(valueAt(value, pointerKeys(path)) ?? null));
  const named = real.slice(0, NAMED).map(({ path, message }) => `${path || 'it'} ${message}`);
  return [...named, ...(real.length > NAMED ? [`and ${real.length - NAMED} more`] : [])].join('; ');
}
