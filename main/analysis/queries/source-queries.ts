import type { Cursor, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import type { Source } from '../../recording/source.ts';
import { createAnswers, type Answers } from './answers.ts';
import { SignalSummaries } from '../../recording/signal-summaries.ts';

/** Answers queries on one source, and keeps what makes the next answer quick. */
export class SourceQueries {
  readonly #source: Source;
  #answers: Answers | undefined;

  constructor(source: Source) {
    this.#source = source;
  }

  ask<Name extends QueryName>(name: Name, args: QueryArgs<Name>, cursor: Cursor): QueryResult<Name> {
    this.#answers ??= createAnswers(this.#source);
    return this.#answers[name](args, cursor === 'live' ? this.#source.endNs : cursor);
  }

  /** Call it when other payloads can be borrowed, so that earlier answers may no longer hold. */
  forget(): void {
    this.#source.summaries = new SignalSummaries(this.#source.cacheTables());
    this.#answers = undefined;
  }
}
