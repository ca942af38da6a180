import { JsonTokens } from '../base/json-tokens.ts';

/** Past this, one pass over the text is quicker than a walk of the value. */
const LONGEST_WALKED_TEXT = 64 * 1024;
const FEWEST_UNSAFE_DIGITS = String(Number.MAX_SAFE_INTEGER).length;

function holdsHugeNumber(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== 'object' || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsHugeNumber);
  for (const key in value) if (holdsHugeNumber((value as Record<string, unknown>)[key])) return true;
  return false;
}

/**
 * Whether a message holds an integer beyond ±(2^53 − 1) (AWP-CTL-009); `value` is `text`, parsed.
 * Only the text can tell such an integer from a large float like `1e30`, which is allowed.
 */
export function exceedsIntegerRange(text: string, value: unknown): boolean {
  if (value === undefined || (text.length <= LONGEST_WALKED_TEXT && !holdsHugeNumber(value))) return false;
  const tokens = new JsonTokens(text);
  for (let token; (token = tokens.next());) {
    if (token !== 'number' || tokens.end - tokens.start < FEWEST_UNSAFE_DIGITS) continue;
    const { raw } = tokens;
    if (/^-?\d+$/.test(raw) && !Number.isSafeInteger(Number(raw))) return true;
  }
  return false;
}
