import { X } from 'lucide-react';
import { Toast } from 'radix-ui';
import type { ReactNode } from 'react';
import type { ExportJob } from '#shared/api/recordings.ts';
import { useDialog } from '../state/dialog.ts';
import { desktop } from '../state/carrier.ts';
import { engine } from '../state/engine.ts';
import { attempt, dismissToast, useStudio } from '../state/studio.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Note, ProblemNote } from '../ui/messages.tsx';
import { ReviewNote } from './review/ReviewNote.tsx';
import { SHORTCUTS } from './shortcuts.ts';

function Item({
  dismissal = 'Dismiss',
  duration,
  onDismiss,
  children,
}: {
  dismissal?: string;
  duration?: number;
  onDismiss: () => void;
  children: ReactNode;
}) {
  return (
    <Toast.Root
      className="toast"
      duration={duration}
      onOpenChange={onDismiss}
      onEscapeKeyDown={(event) => duration === Infinity && event.preventDefault()}
    >
      {children}
      <Toast.Close asChild>
        <IconButton icon={X} label={dismissal} />
      </Toast.Close>
    </Toast.Root>
  );
}

function ExportNote({ job: { title, path, progress, outcome } }: { job: ExportJob }) {
  if (outcome && 'problem' in outcome) return <ProblemNote problem={outcome.problem} />;
  return (
    <Note tone={outcome ? 'good' : 'accent'}>
      <strong>
        {title}: {outcome ? 'exported' : 'exporting…'}
      </strong>
      <code className="muted">{path}</code>
      {outcome ? (
        outcome.notes.map((note) => <p key={note}>{note}</p>)
      ) : (
        <progress value={progress} aria-label="Export progress" />
      )}
      {outcome && desktop && (
        <div className="row">
          <Button onClick={() => desktop?.showInFolder(path)}>Show in its folder</Button>
        </div>
      )}
    </Note>
  );
}

export function Toasts() {
  const toasts = useStudio((studio) => studio.toasts);
  const jobs = useStudio((studio) => studio.engine?.exports);
  const reviews = useStudio((studio) => studio.engine?.reviews);
  const activeId = useStudio((studio) => studio.activeId);
  const isReviewOpen = useDialog(({ dialog }) => dialog?.kind === 'review');
  return (
    <Toast.Provider duration={10_000}>
      {jobs?.map((job) => (
        <Item
          key={job.id}
          duration={job.outcome && 'notes' in job.outcome ? undefined : Infinity}
          dismissal={job.outcome ? 'Dismiss' : 'Cancel the export'}
          onDismiss={() => attempt(engine.dismissExport(job.id))}
        >
          <ExportNote job={job} />
        </Item>
      ))}
      {reviews
        ?.filter(({ source }) => !isReviewOpen || source !== activeId)
        .map((review) => (
          <Item
            key={review.source}
            duration={Infinity}
            dismissal={review.outcome ? 'Discard the review' : 'Cancel the review'}
            onDismiss={() => attempt(engine.dismissReview(review.source))}
          >
            <ReviewNote review={review} />
          </Item>
        ))}
      {toasts.map(({ id, news, undo }) => (
        <Item key={id} onDismiss={() => dismissToast(id)}>
          {typeof news === 'string' ? (
            <Note tone="good">
              {news}
              {undo && (
                <div className="row">
                  <Toast.Action asChild altText="Undo">
                    <Button onClick={undo}>Undo</Button>
                  </Toast.Action>
                </div>
              )}
            </Note>
          ) : (
            <ProblemNote problem={news} />
          )}
        </Item>
      ))}
      <Toast.Viewport className="toasts stack" hotkey={[SHORTCUTS.notices]} />
    </Toast.Provider>
  );
}
