import type { ExcerptChoices, Review, ReviewApi, ReviewRequest } from '#shared/api/review.ts';
import { declined, toProblem, type Problem } from '#shared/base/problem.ts';
import type { OpenSource } from '../../sources/open-source.ts';
import type { Markers } from '../../library/markers.ts';
import { checkRequest, Delegation } from './delegation.ts';
import type { Excerpt } from './excerpt.ts';

interface Studio {
  excerpts: { excerpt(source: string, choices: ExcerptChoices): Promise<Excerpt> };
  sources: {
    find(id: string): OpenSource | undefined;
    get(id: string): OpenSource;
    changeMarkers(id: string, change: (markers: Markers) => Promise<void>): Promise<void>;
    on(event: 'unlisted', listener: () => void): unknown;
  };
  settings: {
    readonly current: { reviewExecutor?: string };
    update(change: () => { reviewExecutor: string }): void;
  };
  changed: () => void;
}

interface Prepared {
  source: string;
  /** Set if the excerpt is of one of a file's sessions, to which its markers then belong. */
  session?: string;
  excerpt?: Excerpt;
}

/** An answer may have crossed the cancel, and has nothing left to mark. */
const cancelledWith = (name: string, outcome: NonNullable<Review['outcome']>): Problem => ({
  kind: 'refused',
  title: `The review was cancelled, since ${name} was closed`,
  detail: 'problem' in outcome ? outcome.problem.detail : 'Its answer came too late, and was dropped.',
});

/** The engine's reviews, by source. They outlast a window, and are cancelled with their source. */
export class Reviews {
  readonly #studio: Studio;
  readonly #reviews = new Map<string, { review: Review; cancellation: AbortController }>();
  readonly #running = new Set<Promise<void>>();
  /** Only the last that was asked for, which is the one on screen. */
  #prepared: Prepared | undefined;

  constructor(studio: Studio) {
    this.#studio = studio;
    studio.sources.on('unlisted', () => this.#prune());
  }

  get state() {
    const reviews = [...this.#reviews.values()].map(({ review }) => review);
    return { reviews, reviewExecutor: this.#studio.settings.current.reviewExecutor };
  }

  api(): ReviewApi {
    return {
      prepareExcerpt: (source, choices) => this.#prepare(source, choices),
      excerptFile: (source, name) => {
        const { archive, files } = this.#excerptOf(source);
        const bytes = name === undefined ? archive : files.get(name);
        if (!bytes) throw declined('The excerpt has no such file');
        return new Uint8Array(bytes);
      },
      sendReview: (source, checksum, request) => this.#send(source, checksum, request),
      acceptReview: (source, markerIds) => this.#accept(source, markerIds),
      cancelReview: (source) => this.#reviews.get(source)?.cancellation.abort(),
      dismissReview: (source) => this.#dismiss(source),
    };
  }

  /** Cancels the reviews of closed sources. They stay listed, to say so. */
  #prune(): void {
    for (const [source, { review, cancellation }] of this.#reviews) {
      if (review.isSourceClosed || this.#studio.sources.find(source)) continue;
      review.isSourceClosed = true;
      if (review.outcome) this.#dismiss(source);
      else {
        review.progress = { message: 'Cancelling the review.' };
        cancellation.abort();
      }
    }
  }

  /** Resolves once every executor has been told. */
  async close(): Promise<void> {
    for (const source of this.#reviews.keys()) this.#dismiss(source);
    await Promise.all(this.#running);
  }

  async #prepare(source: string, choices: ExcerptChoices) {
    const prepared: Prepared = (this.#prepared = { source, session: choices.session });
    prepared.excerpt = await this.#studio.excerpts.excerpt(source, choices);
    return prepared.excerpt.listing;
  }

  #excerptOf(source: string, checksum?: string): Excerpt {
    const excerpt = this.#prepared?.source === source ? this.#prepared.excerpt : undefined;
    if (excerpt && (checksum ?? excerpt.listing.checksum) === excerpt.listing.checksum) return excerpt;
    throw declined('Another excerpt has been made since this one was shown', {
      advice: 'Open the review again.',
    });
  }

  #send(source: string, checksum: string, request: ReviewRequest): void {
    const { sources, settings, changed } = this.#studio;
    const { name } = sources.get(source).info;
    const session = this.#prepared?.session;
    const review: Review = {
      source,
      reviewer: checkRequest(request),
      question: request.question,
      progress: { message: '' },
    };
    const delegation = new Delegation(this.#excerptOf(source, checksum), request, (progress) => {
      review.progress = progress;
      changed();
    });
    const cancellation = new AbortController();
    this.#dismiss(source);
    this.#reviews.set(source, { review, cancellation });
    settings.update(() => ({ reviewExecutor: request.executor }));
    const ended = delegation
      .run(cancellation.signal)
      .then(
        (answer) => ({
          answer: { ...answer, markers: answer.markers.map((marker) => ({ ...marker, session })) },
        }),
        (error: unknown) => ({ problem: toProblem(error) }),
      )
      .then((outcome) => {
        review.outcome = review.isSourceClosed ? { problem: cancelledWith(name, outcome) } : outcome;
        this.#running.delete(ended);
        changed();
      });
    this.#running.add(ended);
  }

  async #accept(source: string, markerIds: string[]): Promise<void> {
    const outcome = this.#reviews.get(source)?.review.outcome;
    if (!outcome || !('answer' in outcome)) throw declined('That review has no answer');
    const chosen = outcome.answer.markers.filter(({ id }) => markerIds.includes(id));
    await this.#studio.sources.changeMarkers(source, (markers) => markers.set(...chosen));
    this.#dismiss(source);
  }

  #dismiss(source: string): void {
    this.#reviews.get(source)?.cancellation.abort();
    this.#reviews.delete(source);
    this.#studio.changed();
  }
}
