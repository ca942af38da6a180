const [QUOTE, BACKSLASH, MINUS, ZERO, NINE] = [0x22, 0x5c, 0x2d, 0x30, 0x39];
const [COMMA, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x2c, 0x5b, 0x5d, 0x7b, 0x7d];
const [PLUS, POINT, UPPER_E, LOWER_E] = [0x2b, 0x2e, 0x45, 0x65];

const isDigit = (code: number) => code >= ZERO && code <= NINE;
const isInNumber = (code: number) =>
  isDigit(code) || code === POINT || code === LOWER_E || code === UPPER_E || code === MINUS || code === PLUS;

function isEscaped(text: string, at: number): boolean {
  let before = at - 1;
  while (text.charCodeAt(before) === BACKSLASH) before--;
  return (at - before) % 2 === 0;
}

/**
 * Walks JSON text without building any value, and passes over colons, `true`, `false` and `null`. The text need not
 * be valid. Library scanners decode each string, which takes 100 times as long on a frame's base64.
 */
export class JsonTokens {
  /** Where the last token begins, and where the text after it does. */
  start = 0;
  end = 0;
  /** So far. Each costs a search of its own. */
  escapedQuotes = 0;
  readonly #text: string;
  readonly #mostEscapedQuotes: number;

  /** The walk ends early once there have been more than `mostEscapedQuotes`. */
  constructor(text: string, mostEscapedQuotes = Infinity) {
    this.#text = text;
    this.#mostEscapedQuotes = mostEscapedQuotes;
  }

  /** The last token as it was written. */
  get raw(): string {
    return this.#text.slice(this.start, this.end);
  }

  /** Nothing at the end of the text, or at a string that is never closed. */
  next(): 'open' | 'close' | 'comma' | 'string' | 'number' | undefined {
    const text = this.#text;
    for (let at = this.end; at < text.length; at++) {
      const code = text.charCodeAt(at);
      this.start = at;
      this.end = at + 1;
      if (code === QUOTE) return this.#passString() ? 'string' : undefined;
      if (code === COMMA) return 'comma';
      if (code === OPEN_ARRAY || code === OPEN_OBJECT) return 'open';
      if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) return 'close';
      if (code === MINUS || isDigit(code)) {
        while (++at < text.length && isInNumber(text.charCodeAt(at)));
        this.end = at;
        return 'number';
      }
    }
    return undefined;
  }

  /** A regular expression for a whole string would overflow its stack on one with millions of escapes. */
  #passString(): boolean {
    let at = this.start;
    while ((at = this.#text.indexOf('"', at + 1)) > 0 && isEscaped(this.#text, at))
      if (++this.escapedQuotes > this.#mostEscapedQuotes) return false;
    this.end = at < 0 ? this.#text.length : at + 1;
    return at > 0;
  }
}

/**
 * The text of an object that is a member of a valid JSON object. Parsing and writing it again would round
 * integers above 2^53, which are evidence too.
 */
export function rawMember(json: string, key: string): string | undefined {
  const [quoted, tokens] = [JSON.stringify(key), new JsonTokens(json)];
  let depth = 0;
  let isAfterKey = false;
  let start: number | undefined;
  for (let token; (token = tokens.next());) {
    if (token === 'open' && ++depth === 2 && isAfterKey) start = tokens.start;
    if (token === 'close' && --depth === 1 && start !== undefined) return json.slice(start, tokens.end);
    isAfterKey = depth === 1 && token === 'string' && json.startsWith(quoted, tokens.start);
  }
  return undefined;
}
