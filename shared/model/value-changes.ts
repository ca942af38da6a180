import diff from 'microdiff';
import { truncate } from '../base/format.ts';

const MAX_LISTED = 3;
const MAX_VALUE_CHARACTERS = 60;

/** One place at which two JSON values differ. */
export interface ValueChange {
  path: string;
  inA: unknown;
  inB: unknown;
  /** How far apart two numbers are. Infinity for anything else. */
  gap: number;
}

/** The subtraction of two decimals errs in the last bit, which must not tip a gap that is just the tolerance. */
export const exceeds = (gap: number, tolerance: number) => gap > tolerance * (1 + 1e-9);

export function valueChanges(a: unknown, b: unknown, tolerance: number): ValueChange[] {
  return diff([a], [b], { cyclesFix: false }).flatMap((change) => {
    const inA = change.type === 'CREATE' ? undefined : (change.oldValue as unknown);
    const inB = change.type === 'REMOVE' ? undefined : (change.value as unknown);
    const gap = typeof inA === 'number' && typeof inB === 'number' ? Math.abs(inA - inB) : Infinity;
    return exceeds(gap, tolerance) ? [{ path: change.path.slice(1).join('.'), inA, inB, gap }] : [];
  });
}

const quote = (value: unknown) =>
  value === undefined ? 'absent' : truncate(JSON.stringify(value), MAX_VALUE_CHARACTERS);

export function describeChanges(changes: ValueChange[]): string {
  const listed = changes
    .slice(0, MAX_LISTED)
    .map(({ path, inA, inB }) => `${path || 'the value'} is ${quote(inA)} in A and ${quote(inB)} in B`);
  return listed.join('; ') + (changes.length > MAX_LISTED ? `; and ${changes.length - MAX_LISTED} more` : '');
}

export const largestGap = (changes: ValueChange[]) =>
  changes.reduce((most, { gap }) => Math.max(most, gap), 0);
