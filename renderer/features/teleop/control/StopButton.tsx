import { Square } from 'lucide-react';
import { use } from 'react';
import { useShallow } from 'zustand/shallow';
import type { SourceInfo } from '#shared/api/engine.ts';
import { useStopLook } from '../../../sdk/sessions.ts';
import { SHORTCUTS } from '../../../sdk/shortcuts.ts';
import { SourceContext } from '../../../sdk/source.ts';
import { useStudio } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { stoppable, stopWorlds } from './world-stop.ts';

/** What it reaches, if that is not the session on screen, whose robot the user may take it to stop. */
function reachOf(
  reached: SourceInfo[],
  shown: SourceInfo | undefined,
  tappedUrl: string | undefined,
): string {
  const [first] = reached;
  if (!first?.control || reached.some(({ id }) => id === shown?.id)) return '';
  if (reached.length > 1) return ` in ${reached.length} sessions`;
  const isOfShownWorld = first.control.address.url === (shown?.control?.address.url ?? tappedUrl);
  return isOfShownWorld ? ` to ${first.control.stoppable.join(', ')}` : ` in ${first.name}`;
}

export function StopButton() {
  const reached = useStudio(useShallow(({ engine }) => stoppable(engine)));
  const shown = use(SourceContext);
  const tappedUrl = useStudio(({ engine }) => engine?.taps.find(({ id }) => id === shown?.tap?.id)?.worldUrl);
  const look = useStopLook(reached);
  if (reached.length === 0) return null;
  const names = reached.map(({ name }) => name).join(', ');
  const title = `Disarms, and submits the world’s own stop action in ${names}. It is no e-stop. (${SHORTCUTS.stopWorld})`;
  return (
    <span className="row send-stop">
      <Button look={look} icon={Square} title={title} onClick={stopWorlds}>
        <span className="clip">Send stop{reachOf(reached, shown, tappedUrl)}</span>
      </Button>
    </span>
  );
}
