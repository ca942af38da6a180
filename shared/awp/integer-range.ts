import { isEscaped } from '../base/json.ts';

/** Past this, one pass over the text is quicker than a walk of the value. */
const LONGEST_WALKED_TEXT = 64 * 1024;

function holdsHugeNumber(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsHugeNumber);
}

/**
 * Whether a message holds an integer beyond ±(2^53 − 1) (AWP-CTL-009); `value` is `text`, parsed.
 * Only the text can tell such an integer from a large float like `1e30`, which is allowed.
 */
export function exceedsIntegerRange(text: string, value: unknown): boolean {
  if (value === undefined || (text.length <= LONGEST_WALKED_TEXT && !holdsHugeNumber(value))) return false;
  const quoteOrNumber = /"|-?\d[\d.eE+-]*/g;
  for (let match; (match = quoteOrNumber.exec(text));) {
    const [token] = match;
    if (token === '"') {
      // A regular expression for a whole string would overflow its stack on one with millions of escapes.
      let end = match.index;
      while ((end = text.indexOf('"', end + 1)) > 0 && isEscaped(text, end));
      if (end < 0) return false;
      quoteOrNumber.lastIndex = end + 1;
    } else if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) {
      return true;
    }
  }
  return false;
}
