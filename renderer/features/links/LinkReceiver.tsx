import { useEffect } from 'react';
import type { EngineState } from '#shared/api/engine.ts';
import { isMomentLink } from '#shared/data/moment-link.ts';
import { engine } from '../../sdk/engine.ts';
import { goToDestination, openLink } from '../../sdk/links.ts';
import { isTyping } from '../../sdk/shortcuts.ts';
import { attempt, useStudio } from '../../sdk/studio.ts';

/** The palette and the start screen's address. In any other field, such as a note, a link is only text. */
const TAKES_LINKS = '.palette, .ways';

function openPasted(event: ClipboardEvent): void {
  const text = event.clipboardData?.getData('text/plain') ?? '';
  const isMeantAsText = isTyping(event) && !(event.target as Element).closest(TAKES_LINKS);
  if (!isMomentLink(text) || isMeantAsText) return;
  event.preventDefault();
  useStudio.setState({ isPaletteOpen: false });
  attempt(openLink(text));
}

/** Follows the links that are pasted in the window, or given to the app from outside. */
export function LinkReceiver({ engine: { hasDestination } }: { engine: EngineState }) {
  useEffect(() => {
    window.addEventListener('paste', openPasted);
    return () => window.removeEventListener('paste', openPasted);
  }, []);
  useEffect(() => {
    if (hasDestination) attempt(engine.takeDestination().then((taken) => taken && goToDestination(taken)));
  }, [hasDestination]);
  return null;
}
