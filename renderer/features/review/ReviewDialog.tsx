import './review.css';
import { useEffect, useState } from 'react';
import { DEFAULT_LEASE_S, DEFAULT_QUESTION } from '#shared/api/review.ts';
import { engine } from '../../sdk/engine.ts';
import { useSourceInfo } from '../../sdk/source.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Sheet } from '../../sdk/views/Sheet.tsx';
import { ReviewAnswerSheet } from './ReviewAnswerSheet.tsx';
import { ReviewForm, type ReviewDraft } from './ReviewForm.tsx';
import { ReviewProgress } from './ReviewNote.tsx';

/** By source. A second try must not quietly send what the first left out, though the dialog was closed between. */
const lastDrafts = new Map<string, ReviewDraft>();

/** The source's review, at whichever step it stands. */
export function ReviewDialog() {
  const { id } = useSourceInfo();
  const review = useStudio((studio) => studio.engine?.reviews.find(({ source }) => source === id));
  const executor = useStudio((studio) => studio.engine?.reviewExecutor ?? '');
  const [draft, setDraft] = useState<ReviewDraft>({
    executor,
    token: '',
    question: review?.question ?? DEFAULT_QUESTION,
    leaseS: DEFAULT_LEASE_S,
    hasObservations: true,
    hasPictures: false,
    ...(review && lastDrafts.get(id)),
  });
  useEffect(() => void lastDrafts.set(id, { ...draft, token: '' }), [id, draft]);
  const form = { draft, onChange: (change: Partial<ReviewDraft>) => setDraft({ ...draft, ...change }) };
  if (!review) return <ReviewForm {...form} />;
  const { outcome, question, reviewer } = review;
  if (outcome && 'answer' in outcome) return <ReviewAnswerSheet review={review} answer={outcome.answer} />;
  if (outcome) return <ReviewForm {...form} failure={outcome.problem} />;
  return (
    <Sheet
      title={`Waiting for ${reviewer}`}
      className="review-answer"
      dismissal="Hide"
      aside={<Button onClick={() => attempt(engine.cancelReview(id))}>Cancel the review</Button>}
    >
      <p className="muted">{question}</p>
      <ReviewProgress progress={review.progress} />
    </Sheet>
  );
}
