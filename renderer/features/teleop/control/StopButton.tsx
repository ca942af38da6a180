import { Square } from 'lucide-react';
import { SHORTCUTS } from '../../../sdk/shortcuts.ts';
import { useStudio } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { stoppable, stopWorlds } from './world-stop.ts';

export function StopButton() {
  const names = useStudio(({ engine }) =>
    stoppable(engine)
      .map(({ name }) => name)
      .join(', '),
  );
  if (names === '') return null;
  const title = `Disarms, and submits the world’s own stop action in ${names}. It is no e-stop. (${SHORTCUTS.stopWorld})`;
  return (
    <span className="row send-stop">
      <Button look="stop" icon={Square} title={title} onClick={stopWorlds}>
        Send stop
      </Button>
    </span>
  );
}
