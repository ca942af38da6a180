import { parseJson, valueAt } from '#shared/json.ts';
import { LimitError } from '#shared/limits.ts';
import type { Entry } from '#shared/records.ts';
import { mayHoldToken, redactMessage } from '#shared/redaction.ts';
import { isSearchable, learnedSecrets, redactionTag } from '../secrets.ts';

/** Every message is searched for each, so of a flood of tokens only the first and the newest are kept. */
const FIRST_SECRETS = 32;
const NEWEST_SECRETS = 96;
const TOKEN_IN_BROKEN_JSON = /("(?:session|transfer|snapshot)_token"\s*:\s*")([^"]*)/g;

function mentions(value: unknown, secret: string): boolean {
  if (typeof value === 'string') return value.includes(secret);
  return (
    typeof value === 'object' && value !== null && Object.values(value).some((part) => mentions(part, secret))
  );
}

/** Takes credentials out of entries before they are stored. */
export class Redactor {
  readonly #secrets: string[] = [];
  #paths: readonly string[] = [];

  /** A world may echo a credential anywhere, as in the detail of an error. */
  protect(secret: unknown): void {
    if (typeof secret === 'string') learnedSecrets.emit('secret', secret);
    // One that is too short to search for is still redacted under a token's key.
    if (!isSearchable(secret) || this.#secrets.includes(secret)) return;
    if (this.#secrets.push(secret) > FIRST_SECRETS + NEWEST_SECRETS) this.#secrets.splice(FIRST_SECRETS, 1);
  }

  redact(entry: Entry): Entry {
    if (entry.kind === 'frame') return entry;
    const keyed = entry.kind === 'message' ? { ...entry, ...this.#redactFields(entry.text) } : entry;
    return this.scrub(keyed);
  }

  /** Replaces known secrets in every string of a JSON value. */
  scrub<Value>(value: Value): Value {
    const found = this.#secrets.filter((secret) => mentions(value, secret));
    if (found.length === 0) return value;
    const clean = (text: string) =>
      found.reduce((rest, secret) => rest.replaceAll(secret, redactionTag(secret)), text);
    const json = JSON.stringify(value);
    return JSON.parse(json, (_, part: unknown) => (typeof part === 'string' ? clean(part) : part)) as Value;
  }

  #redactFields(text: string): { text: string; redacted?: string[] } {
    if (this.#paths.length === 0 && !mayHoldToken(text) && !text.includes('redact_paths')) return { text };
    let message: unknown;
    try {
      message = parseJson(text);
    } catch (error) {
      // Its paths cannot be found, so none of it is kept.
      if (error instanceof LimitError && this.#paths.length > 0)
        return { text: JSON.stringify(redactionTag(text)), redacted: [''] };
      return {
        text: text.replace(
          TOKEN_IN_BROKEN_JSON,
          (_, key: string, token: string) => key + redactionTag(token),
        ),
      };
    }
    // The manifest comes before anything that its paths could name.
    const declared = valueAt(message, ['result', 'safety_policy', 'audit', 'redact_paths']);
    if (Array.isArray(declared)) this.#paths = declared.filter((path) => typeof path === 'string');
    const redacted = redactMessage(message, this.#paths, (secret, isToken) => {
      if (isToken) this.protect(secret);
      return redactionTag(secret);
    });
    return redacted.length > 0 ? { text: JSON.stringify(message), redacted } : { text };
  }
}
