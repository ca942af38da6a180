import { useCallback, useEffect, useState } from 'react';
import type { LibraryView } from '#shared/api/recordings.ts';
import { useDialog } from '../../sdk/dialog.ts';
import { engine } from '../../sdk/engine.ts';
import { attempt } from '../../sdk/studio.ts';

const REFRESH_MS = 3000;

/** Recordings grow unannounced, so they are asked for at an interval, and after a dialog, which may change them. */
export function useLibrary() {
  const [view, setView] = useState<LibraryView>();
  const dialog = useDialog((state) => state.dialog);
  const refresh = useCallback(() => attempt(engine.library().then(setView)), []);
  useEffect(() => {
    refresh();
    const timer = setInterval(refresh, REFRESH_MS);
    return () => clearInterval(timer);
  }, [refresh, dialog]);
  return { view, refresh };
}
