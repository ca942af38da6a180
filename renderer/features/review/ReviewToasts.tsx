import type { EngineState } from '#shared/api/engine.ts';
import { useDialog } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';
import { ToastItem } from '../../ui/ToastItem.tsx';
import { ReviewNote } from './ReviewNote.tsx';

export function ReviewToasts({ engine: { reviews } }: { engine: EngineState }) {
  const activeId = useStudio((studio) => studio.activeId);
  const isReviewOpen = useDialog(({ dialog }) => dialog?.kind === 'review');
  return reviews
    .filter(({ source }) => !isReviewOpen || source !== activeId)
    .map((review) => (
      <ToastItem
        key={review.source}
        duration={Infinity}
        dismissal={review.outcome ? 'Discard the review' : 'Cancel the review'}
        onDismiss={() => attempt(engine.dismissReview(review.source))}
      >
        <ReviewNote review={review} />
      </ToastItem>
    ));
}
