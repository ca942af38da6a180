import { hash, randomBytes, timingSafeEqual } from 'node:crypto';
import { EventEmitter } from 'node:events';

/** Each credential that this thread redacts, for the desktop app to keep out of its log too. */
export const learnedSecrets = new EventEmitter<{ secret: [string] }>();

/** Unguessable, and made of characters that a WebSocket subprotocol allows (AWP-SEC-003). */
export const newToken = (prefix: string) => `${prefix}_${randomBytes(24).toString('base64url')}`;

/** Unique and public. */
export const newId = (prefix: string) => `${prefix}_${randomBytes(6).toString('hex')}`;

/** Takes the same time wherever the two differ. */
export function isSameSecret(offered: string | undefined, secret: string | undefined): boolean {
  if (offered === undefined || secret === undefined) return false;
  return timingSafeEqual(hash('sha256', offered, 'buffer'), hash('sha256', secret, 'buffer'));
}

/** What stands in for a secret in a log (AWP-AUD-006). */
export function redactionTag(secret: unknown): string {
  const text = typeof secret === 'string' ? secret : JSON.stringify(secret);
  return `[redacted:sha256:${hash('sha256', text).slice(0, 8)}]`;
}

/** A shorter secret, such as `dev`, turns up in ordinary text by chance. */
const SHORTEST_SEARCHABLE = 8;

export const isSearchable = (secret: unknown): secret is string =>
  typeof secret === 'string' && secret.length >= SHORTEST_SEARCHABLE;

const CREDENTIAL_NAME =
  /token|secret|passw|credential|bearer|cookie|signature|session[-_]?id|(api|access|auth)key|(^|[-_.])(auth(orization)?|key|jwt|sig|hmac|sas|pwd|pass|otp|ticket|code|sid|session)$/i;
const WORD_BREAK = /(?<=[a-z])(?=[A-Z])/g;
const JWT = /eyJ[\w-]{8,}\.[\w-]{8,}\./;
/** Names under which a long value is the id of a thing. */
const NAME_OF_ID = /(^|[-_.])(id|uuid|name|serial)$/i;

/** A long run of base64 or of hex, such as no name has. */
const looksRandom = (text: string) =>
  /[\da-f]{32}/i.test(text) ||
  text
    .split(/[-_. ]/)
    .some((run) => run.length >= 20 && [/\d/, /[a-z]/, /[A-Z]/].every((kind) => kind.test(run)));

/** Whether a header, a cookie or a member of a query is one, by its name or by the look of its value. */
export function isCredential(name: string, value: string): boolean {
  const words = name.replace(WORD_BREAK, '_');
  if (CREDENTIAL_NAME.test(name) || CREDENTIAL_NAME.test(words) || JWT.test(`${name} ${value}`)) return true;
  return !NAME_OF_ID.test(words) && looksRandom(value || name);
}

export function holdsCredential({ username, password, searchParams, pathname }: URL): boolean {
  const inPath = [...pathname.matchAll(/;([^=;/]+)=([^;/]*)/g)].map(
    ([, name = '', value = '']) => [name, value] as const,
  );
  return (
    username + password !== '' ||
    JWT.test(pathname) ||
    [...searchParams, ...inPath].some(([name, value]) => isCredential(name, value))
  );
}

const eitherCase = (hex: string) => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

function spellingsOf(character: string): string {
  if (/\w/.test(character)) return character;
  const units = Array.from({ length: character.length }, (_, at) =>
    character.charCodeAt(at).toString(16).padStart(4, '0'),
  );
  const plain = units.map((unit) => `\\u${unit}`).join('');
  const inJson = units.map((unit) => `\\\\u${eitherCase(unit)}`).join('');
  const inUrl = eitherCase(Buffer.from(character).toString('hex').replace(/../g, '%(?:25)?$&'));
  const escapes = { ' ': '\\+', '\n': '\\\\n', '"': '\\\\"', '/': '\\\\/', '\\': '\\\\\\\\' }[character];
  return `(?:${[escapes, inJson, inUrl, plain].filter(Boolean).join('|')})`;
}

/** A longer pattern might not compile, so the rest of a longer secret is taken up to the end of its word. */
const LONGEST_SPELLED = 2048;

/** Finds a secret as it is, inside JSON, and percent-encoded. A short one counts only as a word of its own. */
export function patternOf(secret: string): RegExp {
  const rest = secret.length > LONGEST_SPELLED ? '[^\\s"]*' : '';
  const source = Array.from(secret.slice(0, LONGEST_SPELLED), spellingsOf).join('') + rest;
  return new RegExp(secret.length >= SHORTEST_SEARCHABLE ? source : `(?<!\\w)${source}(?!\\w)`, 'g');
}

/** Horspool's search. For a small frame, the call of `Buffer.includes` costs several times as much. */
function searchFor(secret: Buffer): (bytes: Uint8Array) => boolean {
  const last = secret.length - 1;
  const skips = new Uint32Array(256).fill(secret.length);
  for (let at = 0; at < last; at++) skips[secret[at] ?? 0] = last - at;
  return (bytes) => {
    if (bytes.length > 1024)
      return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(secret);
    for (let end = last; end < bytes.length; end += skips[bytes[end] ?? 0] ?? 1) {
      let back = 0;
      while (back <= last && bytes[end - back] === secret[last - back]) back += 1;
      if (back > last) return true;
    }
    return false;
  };
}

/** Every text is searched for each secret, so of a flood of them only the first and the newest are kept. */
export class SecretList {
  readonly #first: number;
  readonly #most: number;
  readonly #known: { secret: string; isIn: (bytes: Uint8Array) => boolean; pattern: RegExp }[] = [];

  constructor(first: number, newest: number) {
    [this.#first, this.#most] = [first, first + newest];
  }

  get isEmpty(): boolean {
    return this.#known.length === 0;
  }

  add(secret: string): void {
    if (secret === '' || this.#known.some((each) => each.secret === secret)) return;
    if (
      this.#known.push({ secret, isIn: searchFor(Buffer.from(secret)), pattern: patternOf(secret) }) >
      this.#most
    )
      this.#known.splice(this.#first, 1);
  }

  /** Looks only for each as it is, which is quick enough for every frame. */
  occursIn(bytes: Uint8Array): boolean {
    return this.#known.some((known) => known.isIn(bytes));
  }

  /** The longest first, since one secret may be part of another. */
  replace(text: string, mask: (secret: string) => string): string {
    return this.#known
      .filter(({ secret, pattern }) => text.length >= secret.length && text.search(pattern) >= 0)
      .sort((a, b) => b.secret.length - a.secret.length)
      .reduce((rest, { secret, pattern }) => rest.replace(pattern, () => mask(secret)), text);
  }
}
