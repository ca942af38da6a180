import { useState } from 'react';
import type { ActionView } from '#shared/model/action-view.ts';
import { query, useWatch } from './query.ts';
import { useSource, useSourceInfo } from './source.ts';

/** The selected action at the cursor. It keeps its identity until it enters another state. */
export function useSelectedAction(): ActionView | undefined {
  const { id } = useSourceInfo();
  const submittedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const [action, setAction] = useState<ActionView>();
  useWatch(submittedNs, { on: submittedNs === undefined ? [] : 'control' }, async (cursor, isCurrent) => {
    const next = submittedNs === undefined ? undefined : await query(id, 'action', { submittedNs }, cursor);
    if (isCurrent() && next?.latest.timeNs !== action?.latest.timeNs) setAction(next);
  });
  return action;
}
