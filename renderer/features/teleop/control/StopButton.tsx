import { Square } from 'lucide-react';
import { use } from 'react';
import { useShallow } from 'zustand/shallow';
import type { SourceInfo } from '#shared/api/engine.ts';
import { reachOf, useStopLook } from '../../../sdk/sessions.ts';
import { SHORTCUTS } from '../../../sdk/shortcuts.ts';
import { SourceContext } from '../../../sdk/source.ts';
import { useStudio } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { stoppable, stopWorlds } from './world-stop.ts';

/** Those that it stops from another tab of their own world, such as a tapped agent's. The world's name would say too much. */
function robotsBeside(reached: SourceInfo[], shown: SourceInfo | undefined, tappedUrl: string | undefined) {
  const [{ id, control } = {}, ...others] = reached;
  const isBeside = others.length === 0 && id !== shown?.id;
  return isBeside && control && control.address.url === (shown?.control?.address.url ?? tappedUrl)
    ? control.stoppable
    : undefined;
}

export function StopButton() {
  const reached = useStudio(useShallow(({ engine }) => stoppable(engine)));
  const shown = use(SourceContext);
  const tappedUrl = useStudio(({ engine }) => engine?.taps.find(({ id }) => id === shown?.tap?.id)?.worldUrl);
  const look = useStopLook(reached);
  if (reached.length === 0) return null;
  const robots = robotsBeside(reached, shown, tappedUrl);
  const names = reached.map(({ name }) => name).join(', ');
  const title = `Disarms, and submits the world’s own stop action in ${names}. It is no e-stop. (${SHORTCUTS.stopWorld})`;
  return (
    <span className="row send-stop">
      <Button look={look} icon={Square} title={title} onClick={stopWorlds}>
        <span className="clip">Send stop{robots ? ` to ${robots.join(', ')}` : reachOf(reached, shown)}</span>
      </Button>
    </span>
  );
}
