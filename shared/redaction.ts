import { isObject, pointerKeys, toPointer, valueAt } from './json.ts';

const TOKEN_KEYS = ['session_token', 'transfer_token', 'snapshot_token'];

const isRedacted = (value: unknown) => typeof value === 'string' && /^\[redacted:sha256:\w+\]$/.test(value);

/** A cheap test of raw text: false means that `redactMessage` would find no token in it. */
export const mayHoldToken = (text: string) => text.includes('_token') || text.includes('\\u');

/**
 * Replaces, in place, the tokens of a parsed message at any depth and the values at the manifest's
 * `redact_paths` (AWP-AUD-006). Returns the JSON pointers of what it replaced.
 */
export function redactMessage(
  message: unknown,
  redactPaths: readonly string[],
  tag: (secret: unknown, isToken: boolean) => string,
): string[] {
  const redacted: string[] = [];
  const replace = (keys: string[]) => {
    const secret = valueAt(message, keys);
    const [last] = keys.slice(-1);
    if (secret === undefined || last === undefined || isRedacted(secret)) return;
    (valueAt(message, keys.slice(0, -1)) as Record<string, unknown>)[last] = tag(
      secret,
      TOKEN_KEYS.includes(last),
    );
    redacted.push(toPointer(keys));
  };
  const visit = (value: unknown, keys: string[]) => {
    if (!isObject(value) && !Array.isArray(value)) return;
    for (const [key, child] of Object.entries(value)) {
      // A schema may describe a field of such a name; only text is a token.
      if (TOKEN_KEYS.includes(key) && typeof child === 'string') replace([...keys, key]);
      else if (typeof child === 'object') visit(child, [...keys, key]);
    }
  };

  for (const path of redactPaths)
    for (const root of ['params', 'result']) replace([root, ...pointerKeys(path)]);
  visit(message, []);
  return redacted;
}

/** Whether a value that was read back from a recording has a redaction tag in place of something real. */
export const holdsRedaction = (value: unknown) => JSON.stringify(value).includes('[redacted:sha256:');
