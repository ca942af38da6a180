// Who has each embodiment of a world, from all that the studio has open there.
import { create } from 'zustand';
import type { ControlRequest } from '#shared/api/driving.ts';
import { type EngineState, type SourceId, type SourceInfo } from '#shared/api/engine.ts';
import { toProblem } from '#shared/base/problem.ts';
import { heldBy } from '#shared/api/control-route.ts';
import { showDialog } from './dialog.ts';
import { engine } from './engine.ts';
import { infoOf, patchSource, useSourceInfo } from './source.ts';
import { announceWhile, reportProblem, showSource, useStudio } from './studio.ts';
import { isTapped } from './taps.ts';

/** What a refusal has shown, which AWP offers no way to ask. */
const useRefusals = create<Record<string, { taken?: string; lacksTransfer?: boolean } | undefined>>(
  () => ({}),
);

export const worldUrlOf = ({ control, tap }: SourceInfo, studio: EngineState | undefined) =>
  control?.address.url ?? studio?.taps.find(({ id }) => id === tap?.id)?.worldUrl ?? '';

export function useControlFacts() {
  const studio = useStudio((state) => state.engine);
  const url = worldUrlOf(useSourceInfo(), studio);
  const refusals = useRefusals((all) => all[url]);
  const there = (studio?.sources ?? []).filter((each) => worldUrlOf(each, studio) === url);
  const agents = there.filter(isTapped);
  const own = there.filter(({ control }) => control);
  return {
    url,
    lacksTransfer: refusals?.lacksTransfer,
    own,
    agents,
    situationOf: (embodiment: string) => ({
      embodiment,
      held: own.flatMap(heldBy),
      tapped: agents.map(({ name, tap }) => ({ ...tap.agent, name })),
      isTaken: refusals?.taken === embodiment,
      lacksTransfer: refusals?.lacksTransfer,
    }),
  };
}

/** A refusal is news only for a while: the holder may let go, and nobody is told. */
const REFUSAL_HOLDS_MS = 30_000;

export const forgetRefusal = (url: string) =>
  useRefusals.setState((all) => ({ [url]: { ...all[url], taken: undefined } }));

export function noteMissingTransfer(url: string, error: unknown): void {
  if (toProblem(error).code?.includes('(-32601)')) useRefusals.setState({ [url]: { lacksTransfer: true } });
}

export async function takeControl(from: SourceInfo, url: string, request: ControlRequest): Promise<void> {
  try {
    const id = await engine.takeControl(from.id, request);
    forgetRefusal(url);
    showDialog();
    patchSource(id, {
      workspace: 'teleop',
      cursor: 'live',
      isPlaying: false,
      takenEmbodiment: request.embodiment,
    });
    showSource(id);
  } catch (error) {
    noteMissingTransfer(url, error);
    if (toProblem(error).code?.includes('(2001)') && !request.takeover) {
      useRefusals.setState((all) => ({ [url]: { ...all[url], taken: request.embodiment } }));
      setTimeout(forgetRefusal, REFUSAL_HOLDS_MS, url);
    }
    showSource(from.id);
    reportProblem(error);
  }
}

/** For news that holds only while the source has control. It goes when control does. */
export function announceWhileHeld(id: SourceId, news: string): void {
  const isHeld = () => {
    const source = infoOf(id);
    return source !== undefined && heldBy(source).length > 0;
  };
  announceWhile(isHeld, news);
}
