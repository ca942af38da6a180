import type { EngineState } from '#shared/api/engine.ts';
import type { ExportJob } from '#shared/api/recordings.ts';
import { desktop } from '../../sdk/carrier.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';
import { Button } from '../../ui/Button.tsx';
import { Note, ProblemNote } from '../../ui/messages.tsx';
import { ToastItem } from '../../ui/ToastItem.tsx';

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

export function ExportToasts({ engine: { exports: jobs } }: { engine: EngineState }) {
  return jobs.map((job) => (
    <ToastItem
      key={job.id}
      duration={job.outcome && 'notes' in job.outcome ? undefined : Infinity}
      dismissal={job.outcome ? 'Dismiss' : 'Cancel the export'}
      onDismiss={() => attempt(engine.dismissExport(job.id))}
    >
      <ExportNote job={job} />
    </ToastItem>
  ));
}
