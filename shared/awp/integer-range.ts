const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function holdsHugeNumber(value: unknown): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsHugeNumber);
}

/**
 * Whether a message holds an integer beyond ±(2^53 − 1) (AWP-CTL-009); `value` is `text`, parsed.
 * Only the text can tell such an integer from a large float like `1e30`, which is allowed.
 */
export function exceedsIntegerRange(text: string, value: unknown): boolean {
  if (!holdsHugeNumber(value)) return false;
  for (const [token] of text.matchAll(STRING_OR_NUMBER)) {
    if (/^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))) return true;
  }
  return false;
}
