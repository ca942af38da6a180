import type { ExportSubject } from '../../analysis/exports/export-run.ts';
import type { ExcerptChoices } from '#shared/api/review.ts';
import type { Excerpt } from './excerpt.ts';

/** The bridge's part in the data worker, where the records are. */
export const excerptService = (sources: {
  withSubject<Result>(
    id: string,
    fromNs: number,
    work: (subject: ExportSubject, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result>;
}) => ({
  async excerpt(id: string, choices: ExcerptChoices): Promise<Excerpt> {
    const { makeExcerpt } = await import('./excerpt.ts');
    return sources.withSubject(id, 0, (subject, signal) => makeExcerpt(subject, choices, signal));
  },
});
