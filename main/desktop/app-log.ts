import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, stripVTControlCharacters } from 'node:util';
import logging from 'electron-log/node.js';
import { PRODUCT } from '#shared/base/product.ts';
import { SecretList } from '../system/secrets.ts';

const MAX_FILE_BYTES = 2 ** 20;
const MAX_ENTRY_LENGTH = 8000;
const MASK = '[redacted]';

/** Catches a credential that the log was not told of, by what stands before it. */
const LABELLED_SECRET = /(bearer[ .]|(?:token|secret|password)\\?["']?\s*[:=]\s*\\?["']?)[^\s"',&]+/gi;

/** The desktop app's log of its own faults. Errors also go to stderr. Neither is given a credential. */
export class AppLog {
  readonly path: string;
  readonly #logger;
  readonly #secrets = new SecretList(256, 4096);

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
    this.#secrets.add(secret);
  }

  censor(text: string): string {
    return this.#secrets.replace(text, () => MASK).replace(LABELLED_SECRET, `$1${MASK}`);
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
