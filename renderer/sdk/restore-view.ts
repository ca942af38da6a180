// Where the user is in each source, kept for as long as this window or browser tab lasts, so that a reload loses none of it.
import { useSources, type SourceState } from './source.ts';
import { useStudio } from './studio.ts';

const KEY = 'place';
const SAVE_DELAY_MS = 250;

function currentView() {
  const { activeId, overview, areLanesOpen } = useStudio.getState();
  const sources = Object.entries(useSources.getState()).map(([id, state]): [string, SourceState] => {
    const { cursor, speed, stepBy, view, range, isLooping, workspace, hasInitialCursor } = state;
    const { selectedAction, selectedEntity, takenEmbodiment, mixedLayouts, hasShownAgent } = state;
    const selection = { selectedAction, selectedEntity, takenEmbodiment };
    const place = { cursor, speed, stepBy, view, range, isLooping, hasInitialCursor };
    return [id, { ...place, ...selection, workspace, mixedLayouts, hasShownAgent }];
  });
  return { studio: { activeId, overview, areLanesOpen }, sources: Object.fromEntries(sources) };
}

/** Call it before the engine has answered. Sources that have closed meanwhile are then dropped as usual. */
export function restoreView(): void {
  const saved = sessionStorage.getItem(KEY);
  if (saved !== null) {
    const { studio, sources } = JSON.parse(saved) as ReturnType<typeof currentView>;
    useStudio.setState(studio);
    useSources.setState(sources);
  }
  let timer: number | undefined;
  const save = () => {
    timer = undefined;
    sessionStorage.setItem(KEY, JSON.stringify(currentView()));
  };
  // A page that crashes is not told so.
  const saveSoon = () => void (timer ??= setTimeout(save, SAVE_DELAY_MS));
  useSources.subscribe(saveSoon);
  useStudio.subscribe(saveSoon);
  window.addEventListener('pagehide', save);
}
