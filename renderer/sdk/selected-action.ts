import { useState } from 'react';
import type { SourceId } from '#shared/api/engine.ts';
import type { ActionView } from '#shared/model/action-view.ts';
import type { ActionRef } from '#shared/model/timeline.ts';
import { query, useQuery, useWatch } from './query.ts';
import { useSource, useSourceInfo } from './source.ts';

/** An action's params never change, so they are read once. After `submittedNs` changes they stay the old ones for a moment. */
export const useParams = (submittedNs: number) =>
  useQuery('action', { submittedNs, withParams: true }, { on: [], ignoresCursor: true })?.submit.params;

/** Whether no frame had come when the action was sent. */
export const lacksBasis = async (id: SourceId, { submittedNs }: ActionRef) =>
  (await query(id, 'basis', { submittedNs }, 'live'))?.frames.length === 0;

/** The selected action at the cursor, with its params. It keeps its identity until it enters another state. */
export function useSelectedAction(): ActionView | undefined {
  const { id } = useSourceInfo();
  const submittedNs = useSource(({ selectedAction }) => selectedAction?.submittedNs);
  const [action, setAction] = useState<ActionView>();
  useWatch(submittedNs, { on: submittedNs === undefined ? [] : 'control' }, async (cursor, isCurrent) => {
    const ask = async (withParams: boolean) =>
      submittedNs === undefined ? undefined : query(id, 'action', { submittedNs, withParams }, cursor);
    if ((await ask(false))?.latest.timeNs === action?.latest.timeNs) return;
    const next = await ask(true);
    if (isCurrent()) setAction(next);
  });
  return action;
}
