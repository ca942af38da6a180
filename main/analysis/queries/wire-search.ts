// Finds the records that may match a search from their stored bytes, so that the others are never decoded.
import type { RawRecord } from '../../recording/entry-codec.ts';
import type { Track } from '../../recording/track.ts';

/** Characters that are stored as they are, also inside a JSON string. */
const PLAIN_RUN = /[!#-[\]-~]+/g;
/** What a message's row may say that the message does not. */
const TITLE_WORDS = 'invalid reply to';
/** The rows of these are in the studio's own words. */
const NOT_A_MESSAGE = '"kind":"(?:studio|connection)"';
const REPLY = String.raw`\\"(?:result|error)\\"`;

export class WireSearch {
  readonly #word: string;
  readonly #patterns: Record<'word' | 'records' | 'withReplies', RegExp>;
  /** The topics in which the word has come up. A reply's row shows its request's method and action. */
  readonly #hasHadWord = new Set<string>();

  constructor(search: string) {
    const [word = ''] = (search.match(PLAIN_RUN) ?? []).sort((a, b) => b.length - a.length);
    const escaped = word.replace(/\W/g, '\\$&');
    const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'i');
    this.#word = word;
    this.#patterns = {
      word: anyOf(escaped),
      records: anyOf(escaped, NOT_A_MESSAGE),
      withReplies: anyOf(escaped, NOT_A_MESSAGE, REPLY),
    };
  }

  /** Those among a track's records from `from` on, as far as they are stored together, and where that ends. */
  candidates(track: Track, from: number, to: number): { records: Iterable<RawRecord>; end: number } {
    const { end, bytes } = track.stretchAt(from, to);
    const isJson = track.encoding === 'json';
    if (this.#word === '' || (isJson && TITLE_WORDS.includes(this.#word)))
      return { records: track.readRaw(from, end), end };
    // The requests that went with a dropped segment are not known.
    if (track.firstIndex > 0) this.#hasHadWord.add(track.topic);
    const mayHaveAny = !bytes || this.#patternOf(track).test(bytes.toString('latin1'));
    return { records: mayHaveAny ? this.#sift(track, from, end) : [], end };
  }

  #patternOf({ encoding, topic }: Track): RegExp {
    return this.#patterns[
      encoding !== 'json' ? 'word' : this.#hasHadWord.has(topic) ? 'withReplies' : 'records'
    ];
  }

  *#sift(track: Track, from: number, to: number): Generator<RawRecord> {
    for (const raw of track.readRaw(from, to)) {
      const text = raw.bytes.toString('latin1');
      if (!this.#patternOf(track).test(text)) continue;
      if (this.#patterns.word.test(text)) this.#hasHadWord.add(track.topic);
      yield raw;
    }
  }
}
