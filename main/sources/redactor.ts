import { isObject, parseJson, valueAt } from '#shared/base/json.ts';
import { LimitError } from '#shared/base/limits.ts';
import type { Entry } from '#shared/data/records.ts';
import { holdsRedaction, mayHoldToken, redactMessage } from '#shared/data/redaction.ts';
import { secretParamsOf } from '#shared/screen/profile.ts';
import { isCredential, isSearchable, learnedSecrets, redactionTag, SecretList } from '../system/secrets.ts';
import {
  hasTypedSecrets,
  payloadWithoutTypedSecrets,
  protectTypedSecret,
  typedSecretTag,
  withoutTypedSecrets,
} from './typed-secrets.ts';

const TOKEN_IN_BROKEN_JSON = /("(?:session|transfer|snapshot)_token"\s*:\s*")([^"]*)/g;
/** The members under which a world or the studio explains something in words of its own. */
const PROSE_KEYS = new Set(['error', 'detail', 'violations']);
const JSON_STARTS = [...Buffer.from('{["')];
const MAY_HOLD_PROSE = /"(?:error|detail)"/;
const ADDRESS = /\bwss?:[^\s"]{1,4096}/g;
const MOST_ADDRESSES = 8;
/** Of one address or one redacted value. */
const MOST_PARTS = 16;
const QUERY_MEMBER = /(?<=[?&]|\\u0026)([^=?&\s"\\]+)=([^&\s"\\]+)/g;
/** Shorter values, such as `1` or `on`, say nothing and stand in every sentence. */
const SHORTEST_VALUE = 3;

/** Returns `value` itself if `change` alters none of its strings. */
function mapStrings(
  value: unknown,
  change: (text: string, isProse: boolean, key: string) => string,
  isProse = false,
  ownKey = '',
): unknown {
  if (typeof value === 'string') return change(value, isProse, ownKey);
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return value;
  let copy: Record<string, unknown> | undefined;
  for (const [key, part] of Object.entries(value)) {
    const changed = mapStrings(part, change, isProse || PROSE_KEYS.has(key), key);
    if (changed !== part)
      (copy ??= Object.assign(Array.isArray(value) ? [] : {}, value) as Record<string, unknown>)[key] =
        changed;
  }
  return copy ?? value;
}

const leavesOf = (value: unknown): unknown[] =>
  isObject(value) || Array.isArray(value) ? Object.values(value).flatMap(leavesOf) : [value];

/** Takes credentials out of entries before they are stored. */
export class Redactor {
  readonly #secrets = new SecretList(32, 96);
  readonly #proseSecrets = new SecretList(32, 96);
  #paths: readonly string[] = [];
  #secretParams: ReturnType<typeof secretParamsOf> = [];

  /**
   * A world may echo a credential anywhere. What could also be a name, being short or only perhaps a credential, is
   * looked for in errors and details alone, since replacing a name would falsify the record.
   */
  protect(secret: unknown, isCertain = true): void {
    if (typeof secret !== 'string') return;
    if (isCertain) learnedSecrets.emit('secret', secret);
    if (isCertain && isSearchable(secret)) this.#secrets.add(secret);
    else if (secret.length >= SHORTEST_VALUE) this.#proseSecrets.add(secret);
  }

  redact(entry: Entry): Entry {
    if (entry.kind === 'frame') return this.#redactFrame(entry);
    if (entry.kind === 'message')
      return this.scrub({ ...entry, ...this.#redactFields(this.#hideSecretParams(entry.text)) });
    // A short secret would be found in so much base64 by chance.
    if (entry.kind === 'studio' && entry.event === 'robot_models') return entry;
    if (entry.kind !== 'connection') return this.scrub(entry);
    const url =
      entry.url &&
      entry.url.replace(QUERY_MEMBER, (member, name: string, value: string) =>
        isSearchable(value) || isCredential(name, value) ? `${name}=${redactionTag(value)}` : member,
      );
    const reason = entry.reason && this.#proseSecrets.replace(entry.reason, redactionTag);
    return this.scrub({ ...entry, url, ...(reason && { reason }) });
  }

  /** Replaces known secrets in the strings of a JSON value. */
  scrub<Value>(value: Value): Value {
    if (this.#secrets.isEmpty && this.#proseSecrets.isEmpty && !hasTypedSecrets()) return value;
    return mapStrings(value, (text, isProse, key) => {
      const clean = this.#secrets.replace(withoutTypedSecrets(text, key), redactionTag);
      return isProse ? this.#proseSecrets.replace(clean, redactionTag) : clean;
    }) as Value;
  }

  /** Learns from a manifest which params are passwords, and takes them out of each action and approval request. */
  #hideSecretParams(text: string): string {
    const mayDeclare = text.includes('"password"') && text.includes('"action_schemas"');
    if (!mayDeclare && !this.#secretParams.some(({ type }) => text.includes(type))) return text;
    let message: unknown;
    try {
      message = parseJson(text);
    } catch {
      return text; // No world acts on it either.
    }
    const declared = secretParamsOf(valueAt(message, ['result']));
    if (declared.length > 0) this.#secretParams = declared.slice(0, MOST_PARTS);
    const [type, params] = ['type', 'params'].map((key) => valueAt(message, ['params', key]));
    let isChanged = false;
    for (const { param } of this.#secretParams.filter((each) => each.type === type)) {
      const secret = valueAt(params, [param]);
      if (!isObject(params) || typeof secret !== 'string' || holdsRedaction(secret)) continue;
      protectTypedSecret(secret);
      [params[param], isChanged] = [typedSecretTag(secret), true];
    }
    return isChanged ? JSON.stringify(message) : text;
  }

  /** A world's log channel may quote a token, and a screen's tree what was typed. No other payload is changed by a byte. */
  #redactFrame(entry: Extract<Entry, { kind: 'frame' }>): Entry {
    const { payload } = entry.frame;
    if (!JSON_STARTS.includes(payload[0] ?? 0)) return entry;
    let clean = payloadWithoutTypedSecrets(payload);
    if (this.#secrets.occursIn(clean))
      clean = Buffer.from(
        this.#secrets.replace(Buffer.from(clean).toString('latin1'), redactionTag),
        'latin1',
      );
    return clean === payload ? entry : { ...entry, frame: { ...entry.frame, payload: clean } };
  }

  #redactFields(text: string): { text: string; redacted?: string[] } {
    // A world may name a stream, or quote an address, whose query holds a credential.
    if (text.includes('?'))
      for (const url of text.match(ADDRESS)?.slice(0, MOST_ADDRESSES) ?? [])
        for (const [, name = '', value = ''] of [...url.matchAll(QUERY_MEMBER)].slice(0, MOST_PARTS))
          if (isCredential(name, value)) this.protect(value);
    const mayQuote = !this.#proseSecrets.isEmpty && MAY_HOLD_PROSE.test(text);
    if (this.#paths.length === 0 && !mayQuote && !mayHoldToken(text) && !text.includes('redact_paths'))
      return { text };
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
      for (const leaf of leavesOf(secret).slice(0, MOST_PARTS))
        this.protect(typeof leaf === 'number' ? String(leaf) : leaf, isToken);
      return redactionTag(secret);
    });
    const clean = MAY_HOLD_PROSE.test(text) ? this.scrub(message) : message;
    if (redacted.length > 0) return { text: JSON.stringify(clean), redacted };
    return { text: clean === message ? text : JSON.stringify(clean) };
  }
}
