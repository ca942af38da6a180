import { ExpressionError, type Mistake } from '#shared/expressions/error.ts';
import type { Evaluator, Sampled, Wanted } from '#shared/expressions/evaluator.ts';
import { workWhile, type Work } from '#shared/expressions/feed.ts';
import type { Tables } from '#shared/tables/tables.ts';
import type { Source } from '../../recording/source.ts';

/** Aggregates over a growing source are taken again after this long, and take at most a tenth of the time. */
const LEAST_INTERVAL_MS = 250;
const REST_PER_WORK = 10;

export interface Follower {
  catchUp(): Work<void>;
}

interface Terms<Made> {
  text: string;
  type?: Wanted['type'];
  make(sampled: Sampled, tables: Tables): Made;
}

/** What is made of an expression, kept up with a source a slice at a time. */
export class Standing<Made extends Follower> {
  made: Made | undefined;
  mistake: Mistake | undefined;
  readonly #source: Source;
  readonly #evaluator: Evaluator;
  readonly #terms: Terms<Made>;
  #work: Work<void> | undefined;
  #reachedNs = -1;
  #aggregates: { key: string; endNs: number; dueMs: number } | undefined;
  #scratch: { close(): void }[] = [];

  constructor(source: Source, evaluator: Evaluator, terms: Terms<Made>) {
    [this.#source, this.#evaluator, this.#terms] = [source, evaluator, terms];
  }

  /** Returns whether it has caught up. */
  advance(hasTime: () => boolean): boolean {
    const { endNs } = this.#source;
    const isStale = () => this.#aggregates !== undefined && this.#aggregates.endNs !== endNs;
    if (endNs !== this.#reachedNs || isStale()) this.#work ??= this.#update();
    const work = this.#work;
    // If it throws, the next call begins again.
    this.#work = undefined;
    if (work && !workWhile(work, hasTime)) this.#work = work;
    return !this.#work && this.#reachedNs === endNs && !isStale();
  }

  close(): void {
    for (const scratch of this.#scratch.splice(0)) scratch.close();
  }

  *#update(): Work<void> {
    const { endNs } = this.#source;
    try {
      if (!this.made || performance.now() >= (this.#aggregates?.dueMs ?? Infinity))
        yield* this.#remake(endNs);
      this.mistake = undefined;
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      [this.mistake, this.#aggregates] = [error.mistake, undefined];
    }
    if (this.made) yield* this.made.catchUp();
    this.#reachedNs = endNs;
  }

  *#remake(endNs: number): Work<void> {
    const [terms, startMs] = [this.#terms, performance.now()];
    const sampled = yield* this.#evaluator.sampled(terms.text, undefined, terms.type);
    const { aggregatesKey: key } = sampled;
    if (!this.made || key !== this.#aggregates?.key) {
      const scratch = this.#source.openScratch();
      this.#scratch.push(scratch);
      const made = terms.make(sampled, scratch.tables);
      // The first is shown as it fills, and a later one only whole.
      this.made ??= made;
      yield* made.catchUp();
      this.made = made;
      for (const older of this.#scratch.splice(0, this.#scratch.length - 1)) older.close();
    }
    const nowMs = performance.now();
    const dueMs = nowMs + Math.max(LEAST_INTERVAL_MS, REST_PER_WORK * (nowMs - startMs));
    this.#aggregates = key === undefined ? undefined : { key, endNs, dueMs };
  }
}
