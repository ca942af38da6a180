import { Square } from 'lucide-react';
import { use } from 'react';
import { useShallow } from 'zustand/shallow';
import { heldBy } from '#shared/api/control-route.ts';
import { useStopLook } from '../../../sdk/sessions.ts';
import { SHORTCUTS } from '../../../sdk/shortcuts.ts';
import { SourceContext } from '../../../sdk/source.ts';
import { useStudio } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { stoppable, stopWorlds } from './world-stop.ts';

/** It names what it reaches if that is not the session on screen, whose robot the user may take it to stop. */
export function StopButton() {
  const reached = useStudio(useShallow(({ engine }) => stoppable(engine)));
  const shownId = use(SourceContext)?.id;
  const look = useStopLook(reached);
  if (reached.length === 0) return null;
  const [first, ...others] = reached.flatMap(heldBy);
  const isElsewhere = reached.every(({ id }) => id !== shownId);
  const names = reached.map(({ name }) => name).join(', ');
  const title = `Disarms, and submits the world’s own stop action in ${names}. It is no e-stop. (${SHORTCUTS.stopWorld})`;
  return (
    <span className="row send-stop">
      <Button look={look} icon={Square} title={title} onClick={stopWorlds}>
        <span className="clip">
          Send stop{isElsewhere && first && ` to ${first}${others.length > 0 ? ` +${others.length}` : ''}`}
        </span>
      </Button>
    </span>
  );
}
