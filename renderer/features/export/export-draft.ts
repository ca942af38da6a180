import { create } from 'zustand';
import type { SourceId } from '#shared/api/engine.ts';
import type { DerivedColumn } from '#shared/api/recordings.ts';
import { useStudio } from '../../sdk/studio.ts';

export interface ExportDraft {
  format: string;
  /** Absent until the user has typed or chosen one. */
  path?: string;
  channel?: string;
  columns?: DerivedColumn[];
  assertion?: string;
  session?: string;
  /** The session that the file was narrowed to when `session` was chosen. */
  chosenWhile?: string;
  /** The export that was last started from it. */
  jobId?: string;
}

export const NEW_DRAFT: ExportDraft = { format: 'mcap' };

/** What was entered in each source's export dialog. It stays until an export of it has succeeded. */
export const useExportDrafts = create<Record<SourceId, ExportDraft | undefined>>(() => ({}));

export const patchDraft = (id: SourceId, change: Partial<ExportDraft>) =>
  useExportDrafts.setState((drafts) => ({ [id]: { ...(drafts[id] ?? NEW_DRAFT), ...change } }));

function forgetExported(): void {
  const jobs = useStudio.getState().engine?.exports ?? [];
  for (const [id, draft] of Object.entries(useExportDrafts.getState()))
    if (jobs.some((job) => job.id === draft?.jobId && job.outcome && 'notes' in job.outcome))
      useExportDrafts.setState({ [id]: undefined });
}

// An export may end before the answer that names it arrives.
useStudio.subscribe(forgetExported);
useExportDrafts.subscribe(forgetExported);
