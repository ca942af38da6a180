// Which kinds of panel have nothing to show of a source.
import { useLayoutEffect } from 'react';
import { shallow } from 'zustand/shallow';
import type { SourceId } from '#shared/api/engine.ts';
import type { SourceSummary } from '../../sdk/panel.ts';
import { panelKind, panelKinds } from '../../sdk/registry.tsx';
import {
  infoOf,
  patchSource,
  sourceState,
  useSource,
  useSourceInfo,
  type SourceState,
} from '../../sdk/source.ts';

const factsOf = ({ world, moment, preferences, selectedAction }: Partial<SourceState> = {}) => ({
  manifest: world?.manifest,
  session: moment?.session,
  preferences,
  selectedAction,
});

export function summaryOf(id: SourceId): SourceSummary {
  const facts = factsOf(sourceState(id));
  const granted = facts.session && new Set(facts.session.channels.map(({ channel }) => channel));
  const declared = facts.manifest?.observation_channels ?? [];
  return { ...facts, channels: declared.filter((channel) => granted?.has(channel.id) ?? true) };
}

/** Whether the two states have the same summary. */
export const haveSameFacts = (a: SourceState | undefined, b: SourceState | undefined) =>
  shallow(factsOf(a), factsOf(b));

const isDeclaredEmpty = (id: SourceId, kind: string) => panelKind(kind)?.isEmpty?.(summaryOf(id)) ?? false;

/** By the summary, and by the last look at the data. */
export const seemsEmpty = (id: SourceId, kind: string) =>
  isDeclaredEmpty(id, kind) || sourceState(id).lacksData?.[kind] === true;

/** No answer if the data has not come, or the source has changed meanwhile. A failure to read it is something to show. */
export async function findEmpty(id: SourceId, kind: string): Promise<boolean | undefined> {
  if (isDeclaredEmpty(id, kind)) return true;
  const { lacksData: look, home } = panelKind(kind) ?? {};
  const before = sourceState(id);
  // What has once had something to show on the stage keeps its room through a gap in the data.
  if (!look || (home === 'stage' && before.lacksData?.[kind] === false)) return false;
  const isEmpty = await look(id, summaryOf(id)).catch(() => false);
  const now = sourceState(id);
  if (isEmpty === undefined || !infoOf(id) || !haveSameFacts(before, now)) return undefined;
  if (isEmpty !== now.lacksData?.[kind])
    patchSource(id, { lacksData: { ...now.lacksData, [kind]: isEmpty } });
  return isEmpty;
}

/** Looks at a source's data once, so that its first layout need not be drawn up twice. */
export function useHasLookedAtData(): boolean {
  const { id } = useSourceInfo();
  const hasLooked = useSource(({ hasLookedAtData }) => hasLookedAtData === true);
  useLayoutEffect(() => {
    if (hasLooked) return;
    void Promise.all(panelKinds().map(([kind]) => findEmpty(id, kind))).then(
      () => infoOf(id) && patchSource(id, { hasLookedAtData: true }),
    );
  }, [id, hasLooked]);
  return hasLooked;
}
