import type { Cursor, QueryArgs, QueryName, QueryResult } from '#shared/api/queries.ts';
import type { Marker } from '#shared/api/recordings.ts';
import type { Problem } from '#shared/base/problem.ts';
import type { ExportSubject } from '../../analysis/exports/export-run.ts';
import { PayloadLender } from '../../analysis/payload-lender.ts';
import { createAnswers, type Answers } from '../../analysis/queries/answers.ts';
import { SignalSummaries } from '../../recording/signal-summaries.ts';
import type { Source } from '../../recording/source.ts';

/** What differs between a source that is being recorded and one that is read from a file. */
export interface Backing {
  source: Source;
  describe(): Pick<ExportSubject, 'evidenceId' | 'paths' | 'file'>;
  /** Called when records have been added, and twice a second. */
  tend?: () => void;
  problem?(): Problem | undefined;
  close(): Promise<void> | void;
}

/** A source that the data worker has open. */
export class StoredSource {
  readonly backing: Backing;
  readonly lender: PayloadLender;
  /** Aborted when the source is closed, which ends the work on it. */
  readonly closing = new AbortController();
  #answers: Answers;

  constructor(backing: Backing) {
    this.backing = backing;
    this.lender = new PayloadLender(backing.source);
    this.#answers = this.#createAnswers();
  }

  get source(): Source {
    return this.backing.source;
  }

  subject(markers: Marker[]): ExportSubject {
    return { ...this.backing.describe(), source: this.source, markers };
  }

  query<Name extends QueryName>(name: Name, args: QueryArgs<Name>, cursor: Cursor): QueryResult<Name> {
    return this.#answers[name](args, cursor === 'live' ? this.source.endNs : cursor);
  }

  /** What was answered before may no longer hold, since other payloads can be borrowed now. */
  forgetAnswers(): void {
    this.source.summaries = new SignalSummaries();
    this.#answers = this.#createAnswers();
  }

  #createAnswers(): Answers {
    const answers = createAnswers(this.source);
    return {
      ...answers,
      moment: (args, atNs) => ({
        ...answers.moment(args, atNs),
        storeProblem: this.source.store.problem ?? this.backing.problem?.(),
      }),
    };
  }
}
