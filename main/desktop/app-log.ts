import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, stripVTControlCharacters } from 'node:util';
import logging from 'electron-log/node.js';
import { PRODUCT } from '#shared/product.ts';
import { isSearchable } from '../secrets.ts';

const MAX_FILE_BYTES = 2 ** 20;
const MAX_ENTRY_LENGTH = 8000;
/** Of a flood of tokens, the first and the newest are kept. */
const [FIRST_SECRETS, NEWEST_SECRETS] = [256, 4096];
const MASK = '[redacted]';

/** Catches a credential that the log was not told of, by what stands before it. */
const LABELLED_SECRET = /(bearer[ .]|(?:token|secret|password)\\?["']?\s*[:=]\s*\\?["']?)[^\s"',&]+/gi;

/** A secret as it is, inside JSON, and inside a URL. */
const spellingsOf = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  new URLSearchParams({ '': secret }).toString().slice(1),
];

/** A short secret, such as `dev`, is masked only as a word of its own. */
function mask(text: string, secret: string): string {
  if (isSearchable(secret)) return text.replaceAll(secret, MASK);
  const isWordy = (at: number) => /\w/.test(text.charAt(at));
  return text.replaceAll(secret, (found: string, at: number) =>
    isWordy(at - 1) || isWordy(at + found.length) ? found : MASK,
  );
}

/** The desktop app's log of its own faults. Errors also go to stderr. Neither is given a credential. */
export class AppLog {
  readonly path: string;
  readonly #logger;
  readonly #secrets: string[] = [];

  constructor(home: string) {
    this.path = join(home, 'logs', 'studio.log');
    this.#logger = logging.create({ logId: this.path });
    const { file, console } = this.#logger.transports;
    // Without a name it looks for a package.json, and writes nothing where it finds none.
    file.setAppName(PRODUCT.name);
    file.resolvePathFn = () => this.path;
    file.maxSize = MAX_FILE_BYTES;
    file.writeOptions = { flag: 'a', mode: 0o600, encoding: 'utf8' };
    file.format = '{iso} {level} {text}';
    console.level = 'error';
  }

  protect(secret: string): void {
    if (secret === '' || this.#secrets.includes(secret)) return;
    if (this.#secrets.push(secret) > FIRST_SECRETS + NEWEST_SECRETS) this.#secrets.splice(FIRST_SECRETS, 1);
  }

  /** The longest first, since one secret may be part of another. */
  censor(text: string): string {
    const found = this.#secrets.flatMap(spellingsOf).filter((secret) => text.includes(secret));
    return found
      .sort((a, b) => b.length - a.length)
      .reduce(mask, text)
      .replace(LABELLED_SECRET, `$1${MASK}`);
  }

  info(...parts: unknown[]): void {
    this.#logger.info(this.#entryOf(parts));
  }

  error(...parts: unknown[]): void {
    this.#logger.error(this.#entryOf(parts));
  }

  tail(lines: number): string {
    try {
      return readFileSync(this.path, 'utf8').trimEnd().split('\n').slice(-lines).join('\n');
    } catch (error) {
      return `The log cannot be read: ${String(error)}`;
    }
  }

  /** It is cut after it is censored, or half a secret could be left. */
  #entryOf(parts: unknown[]): string {
    const text = parts.map((part) => format(part)).join(' ');
    return this.censor(stripVTControlCharacters(text)).slice(0, MAX_ENTRY_LENGTH);
  }
}
