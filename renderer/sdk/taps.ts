import type { SourceId, SourceInfo } from '#shared/api/engine.ts';
import {
  agentWithEmbodiments,
  CUT_OFF_CONSEQUENCE,
  type Intervention,
  type TapInfo,
} from '#shared/api/tap.ts';
import { formatCount } from '#shared/base/format.ts';
import { engine } from './engine.ts';
import { askFirst } from './confirmation.ts';
import { showPanelOf } from './show-panel.ts';
import { attempt, useStudio } from './studio.ts';

export type TappedSourceInfo = SourceInfo & Required<Pick<SourceInfo, 'tap'>>;

export const isTapped = (source: SourceInfo): source is TappedSourceInfo => source.tap !== undefined;

export const agentsOn = (tapId: string, sources: SourceInfo[]) =>
  sources.filter(isTapped).filter(({ tap }) => tap.id === tapId);

export const useTap = (tapId: string | undefined) =>
  useStudio((studio) => studio.engine?.taps.find(({ id }) => id === tapId));

export const intervene = (id: SourceId, intervention: Intervention) =>
  attempt(engine.intervene(id, intervention));

/** Asks first if that would cut an agent off. */
function endTap(tapId: string, verb: string, end: () => Promise<void>): void {
  const names = agentsOn(tapId, useStudio.getState().engine?.sources ?? [])
    .filter(({ tap }) => tap.agent.isConnected)
    .map(({ tap }) => agentWithEmbodiments(tap.agent));
  const proceed = () => attempt(end());
  const title = `Cut off ${formatCount(names.length, 'agent')}?`;
  const consequence = `${names.join(', ')} will lose the world. ${CUT_OFF_CONSEQUENCE}`;
  if (names.length === 0) proceed();
  else
    askFirst({ title, consequence, verb, refusal: 'Keep relaying', proceed }, ({ taps }) =>
      taps.some(({ id }) => id === tapId),
    );
}

export const stopTap = ({ id }: TapInfo) => endTap(id, 'Stop the tap', () => engine.stopTap(id));

export const closeTap = (tapId: string) => endTap(tapId, 'Close the tap', () => engine.removeTap(tapId));

export const showInterventions = (id: SourceId) => showPanelOf(id, 'interventions');
