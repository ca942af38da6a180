import { flushSync } from 'react-dom';
import type { Review } from '#shared/api/review.ts';
import { formatCount } from '#shared/base/format.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { showSource } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Note, ProblemNote } from '../../ui/messages.tsx';

export const ReviewProgress = ({ progress: { message, share } }: Pick<Review, 'progress'>) => (
  <>
    <p role="status">{message}</p>
    <progress value={share} aria-label="Review progress" />
  </>
);

/** A review whose dialog is closed. */
export function ReviewNote({
  review: { source, reviewer, progress, outcome, isSourceClosed },
}: {
  review: Review;
}) {
  const show = () => {
    // A change of source closes the dialog that is open, so that has to come first.
    flushSync(() => showSource(source));
    showDialog({ kind: 'review' });
  };
  const button = (label: string) => (
    <div className="row">
      <Button onClick={show}>{label}</Button>
    </div>
  );
  if (outcome && 'problem' in outcome)
    return <ProblemNote problem={outcome.problem}>{!isSourceClosed && button('Try again…')}</ProblemNote>;
  return (
    <Note tone={outcome ? 'good' : 'accent'}>
      <strong>
        {outcome
          ? `${reviewer} proposes ${formatCount(outcome.answer.markers.length, 'marker')}`
          : `Waiting for ${reviewer}`}
      </strong>
      {outcome ? button('Preview…') : <ReviewProgress progress={progress} />}
    </Note>
  );
}
