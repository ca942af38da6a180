// How probe mode reads what a conformant link would give up on.
import { clamp } from '#shared/base/clamp.ts';
import type { Problem } from '#shared/base/problem.ts';
import { INTEGER_RANGE } from './failures.ts';

export const INTEGER_TOLERATED: Problem = {
  ...INTEGER_RANGE,
  advice: 'Probe mode carries on, and drops frames that hold one. A conformant agent would end the session.',
};

/** Parses JSON with each number brought within ±(2^53 − 1), so that the rest of the message can be used. */
export const clampIntegers = (text: string): unknown =>
  JSON.parse(text, (_, value: unknown) =>
    typeof value === 'number' ? clamp(value, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER) : value,
  );
