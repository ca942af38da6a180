import { Circle } from 'lucide-react';
import type { Mapping } from '#shared/control/teleop/mapping.ts';
import { heldBy } from '#shared/api/control-route.ts';
import type { EpisodeMark } from '#shared/data/drive-events.ts';
import { engine } from '../../../sdk/engine.ts';
import { useSourceInfo } from '../../../sdk/source.ts';
import { attempt } from '../../../sdk/studio.ts';
import { Button } from '../../../ui/Button.tsx';
import { Badge, Note } from '../../../ui/messages.tsx';
import { buttonLabel } from '../look/teleop-look.tsx';

export function Episodes({ mapping }: { mapping: Mapping }) {
  const source = useSourceInfo();
  const { episode, interruptedEpisode: interrupted } = source.control?.teleop ?? {};
  const button = (mark: EpisodeMark, label: string) => (
    <Button
      className="grow"
      title={mapping.episodes[mark].map(buttonLabel).join(', ')}
      disabled={mark === 'start' && heldBy(source).length === 0}
      onClick={() => attempt(engine.markEpisode(source.id, mark))}
    >
      {label}
    </Button>
  );
  return (
    <section className="stack">
      <div className="row drive-episode">
        <h3 className="heading grow">Demonstration</h3>
        {episode !== undefined && (
          <Badge tone="good" icon={Circle}>
            Recording episode {episode}
          </Badge>
        )}
      </div>
      <div className="row">
        {episode === undefined ? (
          button('start', 'Start an episode')
        ) : (
          <>
            {button('success', 'Success')}
            {button('failure', 'Failure')}
            {button('discard', 'Discard')}
          </>
        )}
      </div>
      {interrupted !== undefined && (
        <Note tone="warn">
          Episode {interrupted} was interrupted by a reset or the end of your control, and is not labelled in
          exports.
        </Note>
      )}
    </section>
  );
}
