import { useState } from 'react';
import type { Review, ReviewAnswer } from '#shared/api/review.ts';
import { formatCount, formatTime } from '#shared/base/format.ts';
import { goTo } from '../../sdk/cursor.ts';
import { showDialog } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Checkbox } from '../../ui/inputs.tsx';
import { Sheet } from '../../sdk/views/Sheet.tsx';

/** The markers that a reviewer proposes. None is kept until it is accepted here. */
export function ReviewAnswerSheet({
  review: { source, reviewer, question },
  answer: { summary, markers, notes },
}: {
  review: Review;
  answer: ReviewAnswer;
}) {
  const [chosen, setChosen] = useState(markers.map(({ id }) => id));
  const closeAfter = (command: Promise<void>) => attempt(command.then(() => showDialog()));
  return (
    <Sheet
      title={`The review from ${reviewer}`}
      className="review-answer"
      verb={`Add ${formatCount(chosen.length, 'marker')}`}
      dismissal="Later"
      isReady={chosen.length > 0}
      aside={<Button onClick={() => closeAfter(engine.dismissReview(source))}>Discard</Button>}
      onSubmit={() => closeAfter(engine.acceptReview(source, chosen))}
    >
      <div className="stack scroll" tabIndex={0}>
        <p className="muted">{question}</p>
        {summary && <p className="review-summary">{summary}</p>}
        <ul className="stack" aria-label="Proposed markers">
          {markers.map(({ id, timeNs, note }) => (
            <li key={id} className="row">
              <Checkbox
                checked={chosen.includes(id)}
                onChange={(isOn) =>
                  setChosen(isOn ? [...chosen, id] : chosen.filter((other) => other !== id))
                }
              >
                {note}
              </Checkbox>
              <Button look="quiet" title="Show this moment" onClick={() => goTo(source, { timeNs })}>
                <span className="mono">{formatTime(timeNs)}</span>
              </Button>
            </li>
          ))}
        </ul>
        {markers.length === 0 && notes.length === 0 && <p className="muted">It proposes no marker.</p>}
        {notes.map((note) => (
          <p key={note} className="muted">
            {note}
          </p>
        ))}
      </div>
    </Sheet>
  );
}
