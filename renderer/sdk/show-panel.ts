import type { SourceId } from '#shared/api/engine.ts';
import { sourceState, useSources } from './source.ts';
import { showSource, useStudio } from './studio.ts';

/** Shows a source with one of its panels, once it has a dock to open that in. */
export function showPanelOf(id: SourceId, kind: string): void {
  showSource(id);
  const tryNow = () => {
    const { dock } = sourceState(id);
    if (dock ?? useStudio.getState().activeId !== id) unsubscribe();
    dock?.reveal(kind);
  };
  const unsubscribe = useSources.subscribe(tryNow);
  tryNow();
}
