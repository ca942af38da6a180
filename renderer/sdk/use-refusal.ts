import { useEffect, useEffectEvent } from 'react';
import type { Problem } from '#shared/base/problem.ts';
import { showDialog } from './dialog.ts';
import { engine } from './engine.ts';
import { attempt, useStudio } from './studio.ts';

/** Keeps the dialog open until its export is under way, so that a refusal is shown beside what caused it. */
export function useRefusal(jobId: string | undefined, onRefused: (problem: Problem) => void): void {
  const job = useStudio((studio) => studio.engine?.exports.find((each) => each.id === jobId));
  const onChange = useEffectEvent((changed: typeof job) => {
    if (changed?.outcome && 'problem' in changed.outcome) {
      onRefused(changed.outcome.problem);
      attempt(engine.dismissExport(changed.id));
    } else if (changed && changed.progress > 0) {
      showDialog();
    }
  });
  useEffect(() => onChange(job), [job]);
}
