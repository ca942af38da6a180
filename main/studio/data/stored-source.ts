import { setTimeout } from 'node:timers/promises';
import type { Moment } from '#shared/model/moment.ts';
import type { SourceQueries } from '../../analysis/queries/source-queries.ts';
import type { ExportSubject } from '../../analysis/exports/export-run.ts';
import type { Problem } from '#shared/base/problem.ts';
import { Lenders } from './lenders.ts';
import type { Cursor, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import type { Source } from '../../recording/source.ts';

const IDLE_MS = 5000;
const LONGEST_WAIT_MS = 120_000;

/** What differs between a source that is being recorded and one that is read from a file. */
export interface Backing {
  source: Source;
  queries: SourceQueries;
  describe(): Pick<ExportSubject, 'evidenceId' | 'paths' | 'file'>;
  /** Set while it is being recorded. Called when records have been added, and twice a second. */
  maintain?: () => void;
  /** Shields it from the library's budget from a time on, until the result is called. */
  pin?(fromNs: number): () => void;
  problem?(): Problem | undefined;
  close(): Promise<void> | void;
}

/** A source that a data worker has open. */
export class StoredSource {
  readonly backing: Backing;
  readonly source: Source;
  readonly lenders: Lenders;
  /** Aborted when the source is closed, which ends the work on it. */
  readonly closing = new AbortController();
  #askedMs = performance.now();

  constructor(backing: Backing, lenders = new Lenders()) {
    this.backing = backing;
    this.source = backing.source;
    this.lenders = lenders;
    this.source.borrow = lenders.find;
  }

  /** Resolves once nothing has been asked for a while, so that work in the background does not slow the first looks. */
  async untilIdle(signal: AbortSignal): Promise<void> {
    const latestMs = performance.now() + LONGEST_WAIT_MS;
    for (let leftMs; (leftMs = Math.min(latestMs, this.#askedMs + IDLE_MS) - performance.now()) > 0;)
      await setTimeout(leftMs, undefined, { signal, ref: false });
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, cursor: Cursor): QueryResult<Name> {
    this.#askedMs = performance.now();
    const answer = this.backing.queries.ask(name, args, cursor);
    if (name !== 'moment') return answer;
    return {
      ...(answer as Moment),
      storeProblem: this.source.store.problem ?? this.backing.problem?.(),
    } as QueryResult<Name>;
  }
}
